// expect: clean
// Single-pass sum where __threadfence and an atomic ticket elect the last block, launched twice.
#include <cstdio>
#include <vector>

const int THREADS = 128;
__device__ unsigned int ticketsTaken = 0;

__device__ float treeSum(float v, float* scratch) {
  scratch[threadIdx.x] = v;
  __syncthreads();
  for (int s = THREADS / 2; s > 0; s /= 2) {
    if (threadIdx.x < s) scratch[threadIdx.x] += scratch[threadIdx.x + s];
    __syncthreads();
  }
  return threadIdx.x == 0 ? scratch[0] : 0.0f;
}

__global__ void sumOnePass(const float* in, int n, volatile float* partial, float* result) {
  __shared__ float scratch[THREADS];
  __shared__ bool amLast;
  int i = blockIdx.x * THREADS + threadIdx.x;
  float sum = treeSum(i < n ? in[i] : 0.0f, scratch);
  if (threadIdx.x == 0) {
    partial[blockIdx.x] = sum;
    __threadfence();  // publish the partial sum before taking a ticket
    amLast = atomicInc(&ticketsTaken, gridDim.x) == gridDim.x - 1;
  }
  __syncthreads();
  if (amLast) {
    float v = threadIdx.x < gridDim.x ? partial[threadIdx.x] : 0.0f;
    sum = treeSum(v, scratch);
    if (threadIdx.x == 0) {
      *result = sum;
      ticketsTaken = 0;  // ready for the next launch
    }
  }
}

int main() {
  const int n = 1500;
  std::vector<float> h(n);
  for (int i = 0; i < n; i++) h[i] = 0.5f * (i % 11);
  float *in, *partial, *result;
  cudaMalloc(&in, n * sizeof(float));
  cudaMalloc(&partial, THREADS * sizeof(float));
  cudaMalloc(&result, sizeof(float));
  cudaMemcpy(in, h.data(), n * sizeof(float), cudaMemcpyHostToDevice);
  for (int len : {n, 700}) {
    float want = 0.0f, got = -1.0f;
    for (int i = 0; i < len; i++) want += h[i];
    sumOnePass<<<(len + THREADS - 1) / THREADS, THREADS>>>(in, len, partial, result);
    cudaMemcpy(&got, result, sizeof(float), cudaMemcpyDeviceToHost);
    if (got != want) {
      printf("sum of %d values is %f, expected %f\n", len, got, want);
      return 1;
    }
  }
  cudaFree(in);
  cudaFree(partial);
  cudaFree(result);
  printf("ok\n");
  return 0;
}
