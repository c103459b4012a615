// expect: race.staged-upload (a warning)
// cudaMemcpy from pageable memory may return before the data lands, and a non-blocking stream does
// not wait for it.
#include <cuda_runtime.h>
#include <cstdio>
#include <vector>

constexpr int N = 100000;

__global__ void negate(const int* in, int* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < N) out[i] = -in[i];  // <- here
}

int main() {
  std::vector<int> values(N, 7);
  int *d_in, *d_out;
  cudaStream_t work;
  cudaStreamCreateWithFlags(&work, cudaStreamNonBlocking);
  cudaMalloc(&d_in, N * sizeof(int));
  cudaMalloc(&d_out, N * sizeof(int));
  cudaMemcpy(d_in, values.data(), N * sizeof(int), cudaMemcpyHostToDevice);  // <- here
  negate<<<(N + 255) / 256, 256, 0, work>>>(d_in, d_out);                    // <- here
  cudaStreamSynchronize(work);
  cudaMemcpy(values.data(), d_out, N * sizeof(int), cudaMemcpyDeviceToHost);
  bool wrong = false;
  for (int v : values) wrong |= v != -7;
  cudaFree(d_in);
  cudaFree(d_out);
  puts(wrong ? "wrong" : "ok");
  return wrong ? 1 : 0;
}
