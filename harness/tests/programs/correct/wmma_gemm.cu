// expect: clean
// Tensor-core GEMM with 16x16x16 wmma fragments, A staged in shared memory and a scaled epilogue.
#include <cuda_fp16.h>
#include <mma.h>
#include <cstdio>
#include <vector>

using namespace nvcuda;

constexpr int M = 32, N = 48, K = 32, LDS = K + 8;

// A is row-major, B is column-major, C is row-major; one warp owns one tile of C.
__global__ void gemm(const half* A, const half* B, float* C, float alpha, float beta) {
  __shared__ __align__(32) half As[16 * LDS];
  int row = blockIdx.x * 16, col = threadIdx.x / warpSize * 16;
  for (int i = threadIdx.x; i < 16 * K; i += blockDim.x) As[i / K * LDS + i % K] = A[row * K + i];
  __syncthreads();

  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> b;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> acc, old;
  wmma::fill_fragment(acc, 0.0f);
  for (int k = 0; k < K; k += 16) {
    wmma::load_matrix_sync(a, As + k, LDS);
    wmma::load_matrix_sync(b, B + col * K + k, K);
    wmma::mma_sync(acc, a, b, acc);
  }
  wmma::load_matrix_sync(old, C + row * N + col, N, wmma::mem_row_major);
  for (int i = 0; i < old.num_elements; i++) old.x[i] = alpha * acc.x[i] + beta * old.x[i];
  wmma::store_matrix_sync(C + row * N + col, old, N, wmma::mem_row_major);
}

int main() {
  std::vector<half> A(M * K), B(K * N);
  std::vector<float> C(M * N), got(M * N);
  for (int i = 0; i < M * K; i++) A[i] = __float2half((float)(i % 7 - 3));
  for (int i = 0; i < K * N; i++) B[i] = __float2half((float)(i % 5 - 1));
  for (int i = 0; i < M * N; i++) C[i] = (float)(i % 11);
  half *dA, *dB;
  float* dC;
  cudaMalloc(&dA, M * K * sizeof(half));
  cudaMalloc(&dB, K * N * sizeof(half));
  cudaMalloc(&dC, M * N * sizeof(float));
  cudaMemcpy(dA, A.data(), M * K * sizeof(half), cudaMemcpyHostToDevice);
  cudaMemcpy(dB, B.data(), K * N * sizeof(half), cudaMemcpyHostToDevice);
  cudaMemcpy(dC, C.data(), M * N * sizeof(float), cudaMemcpyHostToDevice);
  gemm<<<M / 16, N / 16 * 32>>>(dA, dB, dC, 2.0f, -1.0f);
  cudaMemcpy(got.data(), dC, M * N * sizeof(float), cudaMemcpyDeviceToHost);
  cudaFree(dA);
  cudaFree(dB);
  cudaFree(dC);
  for (int i = 0; i < M * N; i++) {
    float dot = 0.0f;
    for (int k = 0; k < K; k++)
      dot += __half2float(A[i / N * K + k]) * __half2float(B[i % N * K + k]);
    if (got[i] != 2.0f * dot - C[i]) {
      printf("C[%d][%d] is %g, expected %g\n", i / N, i % N, got[i], 2.0f * dot - C[i]);
      return 1;
    }
  }
  printf("ok\n");
  return 0;
}
