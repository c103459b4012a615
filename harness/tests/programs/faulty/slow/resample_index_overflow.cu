// expect: out-of-bounds.far
// The product i * FROM passes 2^31 and wraps, so the index is negative.
#include <cuda_runtime.h>
#include <cstdio>
#include <vector>

constexpr int FROM = 100000, TO = 30000;

__global__ void resample(const float* in, float* out, int from, int to) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= to) return;
  int source = i * from / to;  // <- here
  out[i] = in[source];         // <- here
}

int main() {
  std::vector<float> in(FROM), out(TO);
  for (int i = 0; i < FROM; i++) in[i] = i;
  float *d_in, *d_out;
  cudaMalloc(&d_in, FROM * sizeof(float));
  cudaMalloc(&d_out, TO * sizeof(float));
  cudaMemcpy(d_in, in.data(), FROM * sizeof(float), cudaMemcpyHostToDevice);
  resample<<<(TO + 255) / 256, 256>>>(d_in, d_out, FROM, TO);
  cudaMemcpy(out.data(), d_out, TO * sizeof(float), cudaMemcpyDeviceToHost);
  bool wrong = false;
  for (long long i = 0; i < TO; i++) wrong |= static_cast<int>(out[i]) != i * FROM / TO;
  puts(wrong ? "wrong" : "ok");
  return wrong ? 1 : 0;
}
