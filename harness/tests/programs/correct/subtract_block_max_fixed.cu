// expect: clean
// Subtracts the block's maximum from every element; all threads reach every barrier.
#include <cuda_runtime.h>
#include <cstdio>

constexpr int N = 128;

__global__ void subtract_max(const int* in, int* out) {
  __shared__ int best[N];
  int t = threadIdx.x;
  best[t] = in[t];
  __syncthreads();
  for (int half = blockDim.x / 2; half > 0; half /= 2) {
    if (t < half) {
      best[t] = max(best[t], best[t + half]);
    }
    __syncthreads();
  }
  out[t] = in[t] - best[0];
}

int main() {
  int in[N], out[N] = {};
  for (int i = 0; i < N; i++) in[i] = i * 53 % 199;
  int *d_in, *d_out;
  cudaMalloc(&d_in, sizeof in);
  cudaMalloc(&d_out, sizeof out);
  cudaMemcpy(d_in, in, sizeof in, cudaMemcpyHostToDevice);
  subtract_max<<<1, N>>>(d_in, d_out);
  cudaMemcpy(out, d_out, sizeof out, cudaMemcpyDeviceToHost);
  int top = in[0], wrong = 0;
  for (int i = 1; i < N; i++) top = in[i] > top ? in[i] : top;
  for (int i = 0; i < N; i++) wrong += out[i] != in[i] - top;
  cudaFree(d_in);
  cudaFree(d_out);
  puts(wrong ? "wrong" : "ok");
  return wrong ? 1 : 0;
}
