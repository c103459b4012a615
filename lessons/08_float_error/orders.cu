// Adds up the same floats in several orders, on the CPU and on the GPU. Every sum is free of bugs.
//
//   kata run lessons/08_float_error/orders.cu

#include <cmath>
#include <cstdio>
#include <numeric>
#include <random>
#include <vector>

constexpr int n = 1 << 16;
constexpr int block_size = 256;

/// Each block adds its own terms in a tree, and then adds that to `total`.
__global__ void sum_kernel(const float* x, float* total) {
  __shared__ float tree[block_size];
  const int t = threadIdx.x;
  tree[t] = x[blockIdx.x * block_size + t];
  for (int half = block_size / 2; half > 0; half /= 2) {
    __syncthreads();  // This level reads what the last one stored.
    if (t < half) tree[t] += tree[t + half];
  }
  if (t == 0) atomicAdd(total, tree[0]);
}

float gpu_sum(const std::vector<float>& x) {
  float* device = nullptr;  // The terms, then the total.
  cudaMalloc(&device, (n + 1) * sizeof(float));
  cudaMemcpy(device, x.data(), n * sizeof(float), cudaMemcpyHostToDevice);
  cudaMemset(device + n, 0, sizeof(float));
  sum_kernel<<<n / block_size, block_size>>>(device, device + n);
  float total = NAN;  // Stays so if anything failed.
  cudaMemcpy(&total, device + n, sizeof(float), cudaMemcpyDeviceToHost);
  cudaFree(device);
  return total;
}

int main() {
  std::mt19937 random(1);
  std::vector<float> x(n);
  for (float& term : x) term = random() / 4294967296.0;  // From 0 to 1.

  const double reference = std::accumulate(x.begin(), x.end(), 0.0);
  const auto show = [&](const char* name, double sum) {
    std::printf("%-15s %.4f  error %+.4f\n", name, sum, sum - reference);
  };
  show("double", reference);
  show("CPU, forwards", std::accumulate(x.begin(), x.end(), 0.0f));
  show("CPU, backwards", std::accumulate(x.rbegin(), x.rend(), 0.0f));
  show("GPU, in blocks", gpu_sum(x));
}
