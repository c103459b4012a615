// expect: clean
// Second difference of a signal, with halo reads clamped to the ends.
#include <cuda_runtime.h>
#include <cstdio>

constexpr int N = 128, BLOCK = 64;

__global__ void curvature(const int* in, int* out, int n) {
  __shared__ int strip[BLOCK + 2];
  int t = threadIdx.x, i = blockIdx.x * BLOCK + t;
  strip[t + 1] = in[i];
  if (t == 0) strip[0] = in[max(i - 1, 0)];
  if (t == BLOCK - 1) strip[BLOCK + 1] = in[min(i + 1, n - 1)];
  __syncthreads();
  if (i < n) out[i] = strip[t] - 2 * strip[t + 1] + strip[t + 2];
}

int main() {
  int in[N], out[N] = {};
  for (int i = 0; i < N; i++) in[i] = i * i % 31;
  int *d_in, *d_out;
  cudaMalloc(&d_in, sizeof in);
  cudaMalloc(&d_out, sizeof out);
  cudaMemcpy(d_in, in, sizeof in, cudaMemcpyHostToDevice);
  curvature<<<N / BLOCK, BLOCK>>>(d_in, d_out, N);
  cudaMemcpy(out, d_out, sizeof out, cudaMemcpyDeviceToHost);
  int wrong = 0;
  for (int i = 0; i < N; i++)
    wrong += out[i] != in[i > 0 ? i - 1 : i] - 2 * in[i] + in[i < N - 1 ? i + 1 : i];
  cudaFree(d_in);
  cudaFree(d_out);
  puts(wrong ? "wrong" : "ok");
  return wrong ? 1 : 0;
}
