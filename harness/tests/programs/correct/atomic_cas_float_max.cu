// expect: clean
// Float maximum from an atomicCAS loop seeded by a plain read, on both shared and global memory.
#include <cfloat>
#include <cmath>
#include <cstdio>

__device__ static float atomicMaxFloat(float* target, float value) {
  int* bits = (int*)target;
  int seen = *bits, expected;
  do {
    expected = seen;
    float larger = fmaxf(value, __int_as_float(expected));
    seen = atomicCAS(bits, expected, __float_as_int(larger));
  } while (seen != expected);
  return __int_as_float(seen);
}

__global__ void findMax(const float* x, int n, float* answer) {
  __shared__ float blockMax;
  if (threadIdx.x == 0) blockMax = -FLT_MAX;
  __syncthreads();
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicMaxFloat(&blockMax, x[i]);
  __syncthreads();
  if (threadIdx.x == 0) atomicMaxFloat(answer, blockMax);
}

int main() {
  const int n = 500;
  float* x = new float[n];
  float want = -FLT_MAX, got = -FLT_MAX;
  for (int i = 0; i < n; i++) {
    x[i] = -3.5f - 0.25f * ((i * 71 + 13) % 499);  // all negative
    want = fmaxf(want, x[i]);
  }
  float *dx, *dAnswer;
  cudaMalloc(&dx, n * sizeof(float));
  cudaMalloc(&dAnswer, sizeof(float));
  cudaMemcpy(dx, x, n * sizeof(float), cudaMemcpyHostToDevice);
  cudaMemcpy(dAnswer, &got, sizeof(float), cudaMemcpyHostToDevice);
  findMax<<<(n + 63) / 64, 64>>>(dx, n, dAnswer);
  cudaMemcpy(&got, dAnswer, sizeof(float), cudaMemcpyDeviceToHost);
  cudaFree(dx);
  cudaFree(dAnswer);
  delete[] x;
  if (got != want) {
    printf("max is %g, expected %g\n", got, want);
    return 1;
  }
  printf("ok\n");
  return 0;
}
