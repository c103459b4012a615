// expect: use-after-free
// The owning wrapper is passed by value, so the copy's destructor frees the buffer before the
// kernel uses it.
#include <cuda_runtime.h>
#include <cstdio>

constexpr int N = 128;

struct DeviceBuffer {
  float* data;
  explicit DeviceBuffer(int n) { cudaMalloc(&data, n * sizeof(float)); }
  ~DeviceBuffer() { cudaFree(data); }  // <- here
};

void upload(DeviceBuffer buffer, const float* from, int n) {
  cudaMemcpy(buffer.data, from, n * sizeof(float), cudaMemcpyHostToDevice);
}

__global__ void scale(const float* in, float* out, float factor) {
  out[threadIdx.x] = factor * in[threadIdx.x];  // <- here
}

int main() {
  float in[N], out[N] = {};
  for (int i = 0; i < N; i++) in[i] = i;
  DeviceBuffer source(N), result(N);
  upload(source, in, N);
  scale<<<1, N>>>(source.data, result.data, 3.0f);  // <- here
  cudaMemcpy(out, result.data, sizeof out, cudaMemcpyDeviceToHost);
  printf("last = %g\n", out[N - 1]);
  return 0;
}
