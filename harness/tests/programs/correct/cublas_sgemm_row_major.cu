// expect: clean
// Row-major product by swapping cublasSgemm operands, with beta 0 and an uninitialized output.
#include <cublas_v2.h>
#include <cuda_runtime.h>
#include <cmath>
#include <cstdio>
#include <vector>

__global__ void relu(float* c, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) c[i] = fmaxf(c[i], 0.0f);
}

int main() {
  const int M = 13, N = 21, K = 17;
  std::vector<float> A(M * K), B(K * N), C(M * N);
  for (int i = 0; i < M * K; i++) A[i] = (float)(i % 9 - 4);
  for (int i = 0; i < K * N; i++) B[i] = 0.5f * (i % 5 - 2);
  float *dA, *dB, *dC;
  cudaMalloc(&dA, A.size() * sizeof(float));
  cudaMalloc(&dB, B.size() * sizeof(float));
  cudaMalloc(&dC, C.size() * sizeof(float));
  cudaMemcpy(dA, A.data(), A.size() * sizeof(float), cudaMemcpyHostToDevice);
  cudaMemcpy(dB, B.data(), B.size() * sizeof(float), cudaMemcpyHostToDevice);

  cublasHandle_t handle;
  cublasCreate(&handle);
  const float alpha = 1.0f, beta = 0.0f;
  // Read column-major, the three buffers satisfy C^T = B^T * A^T.
  cublasStatus_t status =
      cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, N, M, K, &alpha, dB, N, dA, K, &beta, dC, N);
  if (status != CUBLAS_STATUS_SUCCESS) {
    printf("cublasSgemm failed: %s\n", cublasGetStatusString(status));
    return 1;
  }
  relu<<<(M * N + 127) / 128, 128>>>(dC, M * N);
  cudaMemcpy(C.data(), dC, C.size() * sizeof(float), cudaMemcpyDeviceToHost);
  cublasDestroy(handle);
  cudaFree(dA);
  cudaFree(dB);
  cudaFree(dC);

  for (int r = 0; r < M; r++) {
    for (int c = 0; c < N; c++) {
      float dot = 0.0f;
      for (int k = 0; k < K; k++) dot += A[r * K + k] * B[k * N + c];
      if (!(fabsf(C[r * N + c] - fmaxf(dot, 0.0f)) <= 1e-4f)) {
        printf("C[%d][%d] is %g, expected %g\n", r, c, C[r * N + c], fmaxf(dot, 0.0f));
        return 1;
      }
    }
  }
  printf("ok\n");
  return 0;
}
