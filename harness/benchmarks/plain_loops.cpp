// The work of simulator_speed.cu's kernels as plain loops, with the same arguments. It prints the
// time that they took, and one result, so that the compiler must keep them.

#include <chrono>
#include <cmath>
#include <cstdio>
#include <string>
#include <vector>

namespace {

using Floats = std::vector<float>;

void matmul(const Floats& a, const Floats& b, Floats& c, std::size_t n) {
  for (std::size_t row = 0; row < n; ++row)
    for (std::size_t col = 0; col < n; ++col) {
      float sum = 0;
      for (std::size_t i = 0; i < n; ++i) sum += a[row * n + i] * b[i * n + col];
      c[row * n + col] = sum;
    }
}

void nbody(const Floats& place, const Floats& mass, Floats& pull) {
  for (std::size_t i = 0; i < place.size(); ++i) {
    float sum = 0;
    for (std::size_t j = 0; j < place.size(); ++j) {
      const float apart = place[j] - place[i], nearness = 1 / std::sqrt(apart * apart + 0.01F);
      sum += mass[j] * apart * nearness * nearness * nearness;
    }
    pull[i] = sum;
  }
}

}  // namespace

int main(int /*argc*/, char** argv) {
  const std::string kernel = argv[1];
  const std::size_t n = std::stoul(argv[2]);
  const Floats a(kernel == "matmul" ? n * n : n, 0.75F), b(a.size(), 0.75F);
  Floats out(a.size());

  const auto start = std::chrono::steady_clock::now();
  if (kernel == "matmul") matmul(a, b, out, n);
  if (kernel == "nbody") nbody(a, b, out);
  if (kernel == "saxpy")
    for (std::size_t i = 0; i < n; ++i) out[i] = 2 * a[i] + b[i];
  if (kernel == "sum")
    for (const float value : a) out[n / 2] += value;
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;

  std::printf("%f %f\n", time.count(), out[n / 2]);
}
