// Lesson 16: keep the arithmetic busy while the next slice of a and b is on its way.
//
// Bring over what you can from your answer to lesson 15.
//
// Budget: at least 25% of the loaded bytes copied asynchronously, 50% of the shared reads made
// with a copy in flight, and at most 0.28 shared wavefronts for each multiply-add of a warp.
// Check your answer with `kata check 16`; if you are stuck, `kata hint`.

#include <cuda_pipeline.h>

#include "exercise.hpp"

constexpr int tile = 128, depth = 16, patch = 8;
constexpr int threads = (tile / patch) * (tile / patch);

/// `depth` values of k, first in both. The spare columns spread the copies that transpose a.
struct alignas(16) Slice {
  float a[depth][tile + 4];
  float b[depth][tile];
};

/// a: m x k; b: k x n; c: m x n; all row-major.
__global__ void __launch_bounds__(threads, 2)
    matmul_kernel(const float* a, const float* b, float* c, int m, int k, int n) {
  // TODO: declare two slices in shared memory.
  // TODO: give each warp a compact part of the tile, and each lane a patch of that.
  // TODO: start copying the first slice with __pipeline_memcpy_async, and commit.
  // TODO: for each slice: wait for it, start copying the next into the other buffer, multiply.
  // TODO: store the patch, guarding each element.
}

void matmul(const float* a, const float* b, float* c, int m, int k, int n) {
  const dim3 grid((n + tile - 1) / tile, (m + tile - 1) / tile);
  matmul_kernel<<<grid, threads>>>(a, b, c, m, k, n);
}
