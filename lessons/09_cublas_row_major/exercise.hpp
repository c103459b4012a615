/// @file
/// The contract of lesson 9.
#pragma once

#include <cublas_v2.h>

/// Computes c = alpha op(a) op(b) + beta c with cuBLAS, for row-major matrices.
///
/// op(x) is x, or its transpose if x's flag is set. op(a) is m x k, and op(b) is k x n. All three
/// pointers are device memory. Element (row, col) of a matrix x, as it is stored, lies at
/// `x[row * ldx + col]`; the gaps between the rows of `c` must stay as they are. The function may
/// return before the work has finished.
///
/// @param handle  Ready to use. It expects `alpha` and `beta` on the host.
/// @param transpose_a,transpose_b  Whether op transposes that matrix.
/// @param m,k,n  From 1 to 32,768 each.
/// @param alpha,beta  The two factors. If `beta` is zero, `c` may arrive holding garbage.
/// @param a  Stored as m x k, or as k x m if `transpose_a`.
/// @param b  Stored as k x n, or as n x k if `transpose_b`.
/// @param c  m x n. It overlaps neither input.
/// @param lda,ldb,ldc  Floats from one stored row to the next: at least that row's length.
/// @return  What cuBLAS returned.
cublasStatus_t gemm(cublasHandle_t handle, bool transpose_a, bool transpose_b, int m, int k, int n,
                    float alpha, const float* a, int lda, const float* b, int ldb, float beta,
                    float* c, int ldc);
