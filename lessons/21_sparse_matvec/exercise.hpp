/// @file
/// The contract of lesson 21.
#pragma once

/// A square matrix in compressed sparse rows (CSR). Row r has the entries from starts[r] up to, but
/// not including, starts[r + 1]. A row may be empty, or may hold all the entries.
struct SparseMatrix {
  const int* starts;    ///< rows + 1 indices, which never fall: 0 first, and `entries` last.
  const int* columns;   ///< Of each entry. A row's are in no order, and one may occur twice.
  const float* values;  ///< Of each entry.
  int rows;             ///< From 1 to 2^22.
  int entries;          ///< From 1 to 2^27.
};

/// Computes y = a x. The terms of a row may be added in any order.
///
/// All pointers are device memory, aligned as cudaMalloc aligns it. The function may allocate
/// scratch memory, and may return before its kernels have finished.
///
/// @param a  The matrix.
/// @param x  a.rows floats.
/// @param y  a.rows floats. It arrives holding garbage; an empty row gives 0.
void sparse_matvec(SparseMatrix a, const float* x, float* y);
