// Times lesson 16's fast.cu beside cuBLAS, on shapes drawn at random near its benchmarks'.
//
// Build it with `nvcc -O3 -arch=native -I lessons/16_peak_matmul -lcublas`. It prints m, k, n and
// the ratio of the speeds.
#include <cublas_v2.h>

#include <array>
#include <cmath>
#include <random>

#include "../../solutions/16_peak_matmul/fast.cu"
#include "estimate/timing.cuh"

using Shape = std::array<int, 3>;  // m, k and n.
constexpr int draws = 24;

/// cuBLAS's time over ours. It ends the program if the two products differ.
double speed_ratio(cublasHandle_t handle, int m, int k, int n) {
  const size_t cells = size_t(m) * n;
  const Buffer<float> a(size_t(m) * k, uniform), b(size_t(k) * n, uniform), c(2 * cells);
  const float one = 1, zero = 0;
  const double ours = microseconds(Cache::cold, [&] { matmul(a, b, c, m, k, n); });
  const double theirs = microseconds(Cache::cold, [&] {
    cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, m, k, &one, b, n, a, k, &zero, c + cells, n);
  });
  std::vector<float> both(2 * cells);
  require(cudaMemcpy(both.data(), c, both.size() * sizeof(float), cudaMemcpyDeviceToHost));
  for (size_t i = 0; i < cells; ++i)
    if (!(std::abs(both[i] / both[cells + i] - 1) < 1e-4)) require(cudaErrorUnknown);
  return theirs / ours;
}

int main() {
  cublasHandle_t handle = nullptr;
  cublasCreate(&handle);
  std::mt19937 random(16);
  for (const Shape& centre :
       {Shape{512, 512, 512}, {1024, 1024, 1024}, {256, 65536, 256}, {8192, 8192, 64}})
    for (int draw = 0; draw < draws; ++draw) {
      // Each side is within a factor of 1.5, and every second shape is in multiples of 32.
      const int unit = draw % 2 == 0 ? 32 : 1;
      Shape shape = centre;
      for (int& side : shape)
        side = unit * std::lround(side * std::pow(1.5, 2 * uniform(random()) - 1) / unit);
      const auto [m, k, n] = shape;
      std::printf("%d,%d,%d,%.3f\n", m, k, n, speed_ratio(handle, m, k, n));
    }
}
