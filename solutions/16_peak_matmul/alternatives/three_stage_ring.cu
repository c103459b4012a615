// Three buffers in a ring, a wide tile, plain row-by-row lanes, and `a` left untransposed. Only b
// is copied asynchronously; a waits in a register while the block computes.

#include <cuda_pipeline_primitives.h>

#include "exercise.hpp"

namespace {

constexpr int BM = 64, BN = 128, BK = 8, STAGES = 3, THREADS = 128;
constexpr int A_EACH = BM * BK / THREADS;

__global__ void ring(const float* A, const float* B, float* C, int M, int K, int N) {
  __shared__ float As[STAGES][BM][BK + 1];
  __shared__ float4 Bs[STAGES][BK][BN / 4];
  const int tid = threadIdx.x, ty = tid / 16, tx = tid % 16;
  const int m0 = blockIdx.x * BM, n0 = blockIdx.y * BN;
  const int slices = (K + BK - 1) / BK;

  // Every call commits a group, even an empty one, so that the waits can count them.
  float held[A_EACH];
  auto request = [&](int s) {
    for (int kk = 0; kk < BK && s < slices; ++kk) {
      float* cell = reinterpret_cast<float*>(Bs[s % STAGES][kk]) + tid;
      if (s * BK + kk < K && n0 + tid < N)
        __pipeline_memcpy_async(cell, B + (s * BK + kk) * N + n0 + tid, sizeof(float));
      else
        *cell = 0;
    }
    __pipeline_commit();
    for (int e = 0; e < A_EACH; ++e) {
      const int row = m0 + (e * THREADS + tid) / BK, col = s * BK + tid % BK;
      held[e] = row < M && col < K ? A[row * K + col] : 0;
    }
  };
  auto deposit = [&](int s) {
    for (int e = 0; e < A_EACH; ++e) As[s % STAGES][(e * THREADS + tid) / BK][tid % BK] = held[e];
  };

  for (int s = 0; s < STAGES - 1; ++s) {
    request(s);
    deposit(s);
  }
  float acc[64] = {};
  for (int s = 0; s < slices; ++s) {
    __pipeline_wait_prior(STAGES - 2);
    __syncthreads();  // Slice s is complete, and the buffer of slice s - 1 is free.
    request(s + STAGES - 1);
    for (int kk = 0; kk < BK; ++kk) {
      const float4 lo = Bs[s % STAGES][kk][tx], hi = Bs[s % STAGES][kk][tx + 16];
      const float line[8] = {lo.x, lo.y, lo.z, lo.w, hi.x, hi.y, hi.z, hi.w};
#pragma unroll
      for (int e = 0; e < 64; ++e) acc[e] += As[s % STAGES][ty + e / 8 * 8][kk] * line[e % 8];
    }
    deposit(s + STAGES - 1);
  }

#pragma unroll
  for (int e = 0; e < 64; ++e) {
    const int row = m0 + ty + e / 8 * 8, col = n0 + 4 * tx + e % 4 + e % 8 / 4 * 64;
    if (row < M && col < N) C[row * N + col] = acc[e];
  }
}

}  // namespace

void matmul(const float* a, const float* b, float* c, int m, int k, int n) {
  ring<<<dim3((m + BM - 1) / BM, (n + BN - 1) / BN), THREADS>>>(a, b, c, m, k, n);
}
