// Waits for the kernel before destroying the texture object.
#include <cuda_runtime.h>
#include <cstdio>

constexpr int N = 64;

__global__ void fetch(cudaTextureObject_t texture, float* out) {
  out[threadIdx.x] = tex1Dfetch<float>(texture, threadIdx.x);
}

int main() {
  float values[N], *d_in, *d_out;
  for (int i = 0; i < N; i++) values[i] = i;
  cudaMalloc(&d_in, sizeof values);
  cudaMalloc(&d_out, sizeof values);
  cudaMemcpy(d_in, values, sizeof values, cudaMemcpyHostToDevice);
  cudaResourceDesc resource = {};
  resource.resType = cudaResourceTypeLinear;
  resource.res.linear = {d_in, cudaCreateChannelDesc<float>(), sizeof values};
  cudaTextureDesc reading = {};
  cudaTextureObject_t texture;
  cudaCreateTextureObject(&texture, &resource, &reading, nullptr);
  fetch<<<1, N>>>(texture, d_out);
  cudaDeviceSynchronize();
  cudaDestroyTextureObject(texture);
  cudaMemcpy(values, d_out, sizeof values, cudaMemcpyDeviceToHost);
  bool wrong = false;
  for (int i = 0; i < N; i++) wrong |= values[i] != i;
  puts(wrong ? "wrong" : "ok");
  return wrong ? 1 : 0;
}
