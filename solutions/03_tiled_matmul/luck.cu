// What a real card makes of a missing barrier: the largest relative error in a product of two
// n x n matrices, with the second barrier and without it. It needs a GPU:
//
//   nvcc -O2 -arch=native -I lessons/03_tiled_matmul -o luck solutions/03_tiled_matmul/luck.cu
//   ./luck

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

#include "exercise.hpp"

// Both versions use the same names, so each gets a namespace.
namespace with_barrier {
#include "solution.cu"
}
namespace without_barrier {
#include "mistakes/no_second_barrier.cu"
}

void require(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "%s\n", cudaGetErrorString(status));
  std::exit(1);
}

std::vector<double> product_in_double(const float* a, const float* b, int n) {
  std::vector<double> c(n * n);
  for (int row = 0; row < n; ++row)
    for (int i = 0; i < n; ++i)
      for (int col = 0; col < n; ++col) c[row * n + col] += double{a[row * n + i]} * b[i * n + col];
  return c;
}

int main() {
  std::mt19937 random(1);
  std::uniform_real_distribution<float> element(0, 1);
  std::printf("%5s %15s %15s\n", "n", "both barriers", "one barrier");
  for (const int n : {64, 128, 256, 512, 1024}) {
    const size_t bytes = n * n * sizeof(float);
    std::vector<float> inputs(2 * n * n), result(n * n);  // a, then b; and c.
    for (float& value : inputs) value = element(random);
    const std::vector<double> exact = product_in_double(&inputs[0], &inputs[n * n], n);

    float* a = nullptr;
    require(cudaMalloc(&a, 3 * bytes));
    float *b = a + n * n, *c = b + n * n;
    require(cudaMemcpy(a, inputs.data(), 2 * bytes, cudaMemcpyHostToDevice));

    std::printf("%5d", n);
    for (const auto multiply : {with_barrier::matmul, without_barrier::matmul}) {
      multiply(a, b, c, n, n, n);
      require(cudaGetLastError());
      require(cudaMemcpy(result.data(), c, bytes, cudaMemcpyDeviceToHost));
      double worst = 0;
      for (int i = 0; i < n * n; ++i) worst = std::max(worst, std::abs(result[i] / exact[i] - 1));
      std::printf(" %15.1e", worst);
    }
    std::printf("\n");
    require(cudaFree(a));
  }
}
