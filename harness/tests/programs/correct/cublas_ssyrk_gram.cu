// expect: clean
// Gram matrix where cublasSsyrk fills one triangle and a kernel mirrors it into the unwritten one.
#include <cublas_v2.h>
#include <cuda_runtime.h>
#include <cmath>
#include <cstdio>
#include <vector>

// Column-major: copies the lower triangle over the upper one.
__global__ void mirror(float* g, int n) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  int col = blockIdx.y * blockDim.y + threadIdx.y;
  if (row < col && col < n) g[col * n + row] = g[row * n + col];
}

int main() {
  const int n = 20, dim = 7;  // n points, each stored as dim consecutive floats
  std::vector<float> X(n * dim), G(n * n);
  for (int i = 0; i < n * dim; i++) X[i] = 0.5f * ((i * 5) % 13 - 6);
  float *dX, *dG;
  cudaMalloc(&dX, X.size() * sizeof(float));
  cudaMalloc(&dG, G.size() * sizeof(float));
  cudaMemcpy(dX, X.data(), X.size() * sizeof(float), cudaMemcpyHostToDevice);

  cublasHandle_t handle;
  cublasCreate(&handle);
  cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_HOST);
  float alpha = 1.0f, beta = 0.0f;
  cublasStatus_t status = cublasSsyrk(handle, CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_T, n, dim, &alpha,
                                      dX, dim, &beta, dG, n);
  if (status != CUBLAS_STATUS_SUCCESS) {
    printf("cublasSsyrk returned status %d\n", (int)status);
    return 1;
  }
  mirror<<<dim3(2, 2), dim3(16, 16)>>>(dG, n);
  cudaMemcpy(G.data(), dG, G.size() * sizeof(float), cudaMemcpyDeviceToHost);
  cublasDestroy(handle);
  cudaFree(dX);
  cudaFree(dG);

  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++) {
      float want = 0.0f;
      for (int d = 0; d < dim; d++) want += X[i * dim + d] * X[j * dim + d];
      if (!(std::fabs(G[i * n + j] - want) <= 1e-4f)) {
        printf("G[%d][%d] is %g, expected %g\n", i, j, G[i * n + j], want);
        return 1;
      }
    }
  }
  printf("ok\n");
  return 0;
}
