// expect: hang
// The live length is halved rounding up, so it sticks at one and the loop that waits for zero never
// ends.
#include <cuda_runtime.h>
#include <cstdio>

constexpr int N = 50;

__global__ void sum_any_length(const int* in, int* total, int n) {
  __shared__ int part[N];
  int t = threadIdx.x;
  part[t] = in[t];
  __syncthreads();
  for (int live = n; live > 0; live = (live + 1) / 2) {     // <- here
    if (t < live / 2) part[t] += part[t + (live + 1) / 2];  // <- here
    __syncthreads();                                        // <- here
  }
  if (t == 0) *total = part[0];
}

int main() {
  int in[N], total = 0;
  for (int i = 0; i < N; i++) in[i] = i + 1;
  int *d_in, *d_total;
  cudaMalloc(&d_in, sizeof in);
  cudaMalloc(&d_total, sizeof total);
  cudaMemcpy(d_in, in, sizeof in, cudaMemcpyHostToDevice);
  sum_any_length<<<1, N>>>(d_in, d_total, N);
  cudaMemcpy(&total, d_total, sizeof total, cudaMemcpyDeviceToHost);
  printf("sum = %d\n", total);
  cudaFree(d_in);
  cudaFree(d_total);
  return 0;
}
