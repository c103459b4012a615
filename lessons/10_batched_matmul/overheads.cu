// Times four ways to do the same 4 x 4 products. It needs a GPU:
//
//   nvcc -O2 -arch=native -o overheads lessons/10_batched_matmul/overheads.cu && ./overheads

#include <chrono>
#include <cstdio>
#include <vector>

constexpr int count = 1 << 14;
constexpr int floats = 16;  // In one matrix.

__host__ __device__ void multiply(const float* a, const float* b, float* c, int element) {
  const int first = element / floats * floats, row = element / 4 % 4, col = element % 4;
  float sum = 0.0f;
  for (int i = 0; i < 4; ++i) sum += a[first + row * 4 + i] * b[first + i * 4 + col];
  c[element] = sum;
}

__global__ void multiply_kernel(const float* a, const float* b, float* c) {
  multiply(a, b, c, blockIdx.x * blockDim.x + threadIdx.x);
}

template <class Work>
void show(const char* name, Work work) {
  work();  // Warms up.
  cudaDeviceSynchronize();
  const auto start = std::chrono::steady_clock::now();
  work();
  cudaDeviceSynchronize();
  const std::chrono::duration<double, std::nano> time = std::chrono::steady_clock::now() - start;
  std::printf("%-32s %9.1f ns a product\n", name, time.count() / count);
}

int main() {
  constexpr int all = count * floats;
  std::vector<float> host(3 * all, 0.5f);  // a, then b, then c.
  float* device = nullptr;
  if (const cudaError_t error = cudaMalloc(&device, 3 * all * sizeof(float))) {
    std::fprintf(stderr, "%s\n", cudaGetErrorString(error));
    return 1;
  }
  const auto copy = [](float* to, const float* from, int n) {
    cudaMemcpy(to, from, n * sizeof(float), cudaMemcpyDefault);
  };
  const auto launch = [&](int first, int blocks, int threads) {
    float* a = device + first;
    multiply_kernel<<<blocks, threads>>>(a, a + all, a + 2 * all);
  };

  show("copies and a launch for each", [&] {
    for (int i = 0; i < all; i += floats) {
      copy(device + i, &host[i], floats);
      copy(device + all + i, &host[all + i], floats);
      launch(i, 1, floats);
      copy(&host[2 * all + i], device + 2 * all + i, floats);
    }
  });
  show("a launch for each", [&] {
    for (int i = 0; i < all; i += floats) launch(i, 1, floats);
  });
  show("one CPU core", [&] {
    for (int i = 0; i < all; ++i) multiply(&host[0], &host[all], &host[2 * all], i);
  });
  show("one launch for all", [&] { launch(0, all / 256, 256); });
  cudaFree(device);
}
