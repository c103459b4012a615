/// @file
/// The harness's own use of cuBLAS.
#pragma once

namespace kata::detail {

/// The matmul lessons' contract, met by cublasSgemm.
void cublas_matmul(const float* a, const float* b, float* c, int m, int k, int n);

}  // namespace kata::detail
