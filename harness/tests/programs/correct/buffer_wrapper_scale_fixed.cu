// expect: clean
// Scales a vector held by an owning wrapper that is passed by reference.
#include <cuda_runtime.h>
#include <cstdio>

constexpr int N = 128;

struct DeviceBuffer {
  float* data;
  explicit DeviceBuffer(int n) { cudaMalloc(&data, n * sizeof(float)); }
  ~DeviceBuffer() { cudaFree(data); }
};

void upload(DeviceBuffer& buffer, const float* from, int n) {
  cudaMemcpy(buffer.data, from, n * sizeof(float), cudaMemcpyHostToDevice);
}

__global__ void scale(const float* in, float* out, float factor) {
  out[threadIdx.x] = factor * in[threadIdx.x];
}

int main() {
  float in[N], out[N] = {};
  for (int i = 0; i < N; i++) in[i] = i;
  DeviceBuffer source(N), result(N);
  upload(source, in, N);
  scale<<<1, N>>>(source.data, result.data, 3.0f);
  cudaMemcpy(out, result.data, sizeof out, cudaMemcpyDeviceToHost);
  int wrong = 0;
  for (int i = 0; i < N; i++) wrong += out[i] != 3 * in[i];
  puts(wrong ? "wrong" : "ok");
  return wrong ? 1 : 0;
}
