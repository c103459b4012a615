// expect: clean
// Batched row-major Q times K-transposed with cublasSgemmStridedBatched on the caller's stream.
#include <cublas_v2.h>
#include <cuda_runtime.h>
#include <cmath>
#include <cstdio>
#include <vector>

int main() {
  const int batch = 4, queries = 6, keys = 9, dim = 16;
  const long long strideQ = queries * dim, strideK = keys * dim, strideS = queries * keys;
  std::vector<float> Q(batch * strideQ), K(batch * strideK), S(batch * strideS);
  for (size_t i = 0; i < Q.size(); ++i) Q[i] = (float)(i % 7) - 3.0f;
  for (size_t i = 0; i < K.size(); ++i) K[i] = (float)(i % 11) - 5.0f;

  cudaStream_t stream;
  cudaStreamCreate(&stream);
  float *dQ, *dK, *dS;
  cudaMalloc(&dQ, Q.size() * sizeof(float));
  cudaMalloc(&dK, K.size() * sizeof(float));
  cudaMalloc(&dS, S.size() * sizeof(float));
  cudaMemcpyAsync(dQ, Q.data(), Q.size() * sizeof(float), cudaMemcpyHostToDevice, stream);
  cudaMemcpyAsync(dK, K.data(), K.size() * sizeof(float), cudaMemcpyHostToDevice, stream);

  cublasHandle_t handle;
  cublasCreate(&handle);
  cublasSetStream(handle, stream);
  cublasSetMathMode(handle, CUBLAS_DEFAULT_MATH);
  const float scale = 0.25f, zero = 0.0f;
  cublasStatus_t status =
      cublasSgemmStridedBatched(handle, CUBLAS_OP_T, CUBLAS_OP_N, keys, queries, dim, &scale, dK,
                                dim, strideK, dQ, dim, strideQ, &zero, dS, keys, strideS, batch);
  if (status != CUBLAS_STATUS_SUCCESS) {
    printf("batched gemm returned status %d\n", (int)status);
    return 1;
  }
  cudaMemcpyAsync(S.data(), dS, S.size() * sizeof(float), cudaMemcpyDeviceToHost, stream);
  cudaStreamSynchronize(stream);
  cublasDestroy(handle);
  cudaStreamDestroy(stream);
  cudaFree(dQ);
  cudaFree(dK);
  cudaFree(dS);

  for (int i = 0; i < batch * strideS; ++i) {
    int b = i / strideS, q = i / keys % queries, k = i % keys;
    float dot = 0.0f;
    for (int d = 0; d < dim; ++d)
      dot += Q[b * strideQ + q * dim + d] * K[b * strideK + k * dim + d];
    if (!(std::fabs(S[i] - scale * dot) <= 1e-4f)) {
      printf("S[%d][%d][%d] is %g, expected %g\n", b, q, k, S[i], scale * dot);
      return 1;
    }
  }
  printf("ok\n");
  return 0;
}
