#include "check/matmul.hpp"

#include "check/benchmark.hpp"
#include "check/detail/cublas.hpp"
#include "check/expect.hpp"

namespace kata {
namespace {

struct Product {
  Matmul matmul;
  Sides sides;
  Values values = signed_values;
  const Array<float> a = random_input<float>("a", {sides.m, sides.k}, values);
  const Array<float> b = random_input<float>("b", {sides.k, sides.n}, values);
  Array<float> c = poisoned_output<float>("c", {sides.m, sides.n});

  std::string label() const { return sizes({{"m", sides.m}, {"k", sides.k}, {"n", sides.n}}); }

  Call call() {
    return [this] { matmul(a.data(), b.data(), c.data(), sides.m, sides.k, sides.n); };
  }

  void verify() const {
    const auto oracle = [this](int row, int col) {
      Sum<float> sum;
      for (int i = 0; i < sides.k; ++i) sum.add(a.at(row, i) * b.at(i, col));
      return sum;
    };
    constexpr int most_terms = 1 << 24;  // About a tenth of a second of the oracle's time.
    const Sampled sampled{sides.multiply_adds() > most_terms ? most_terms / sides.k : 0};
    if (values.whole)
      expect_equal(c, oracle, sampled);
    else
      expect_close(c, oracle, sampled);
  }
};

}  // namespace

void check_matmul(Matmul matmul, Sides sides, Values values) {
  Product product{matmul, sides, values};
  run(product.label(), product.call());
  product.verify();
}

void check_small_matmuls(Matmul matmul) {
  for (const Sides sides : {Sides{1, 1, 1}, {4, 4, 4}, {3, 5, 7}, {7, 3, 2}, {1, 9, 1}, {6, 1, 5}})
    check_matmul(matmul, sides);
}

void check_matmul_edges(Matmul matmul, Sides tile) {
  const auto [m, k, n] = tile;
  check_matmul(matmul, {m - 1, k - 1, n - 1});
  check_matmul(matmul, {m, k, n});
  check_matmul(matmul, {m + 1, k + 1, n + 1});
  // Tall and then wide, so that a grid with its sides swapped falls short either way.
  check_matmul(matmul, {2 * m + 3, k + 2, 5});
  check_matmul(matmul, {m / 2, 3 * k + 1, 2 * n + 6}, small_integers);
}

void check_large_matmuls(Matmul matmul) {
  check_matmul(matmul, {1024, 1024, 1024});
  check_matmul(matmul, {1501, 777, 2050}, small_integers);
}

Usage count_matmul(Matmul matmul, Sides sides) {
  Product product{matmul, sides};
  Usage used = count(product.label(), product.call());
  product.verify();
  expect_kernel_flops(used, sides.multiply_adds());
  return used;
}

void estimate_matmul(const std::string& name, const Usage& used, Sides counted, int side) {
  estimate(name, used, counted.work(), Sides{side, side, side}.work());
}

void measure_matmul(Matmul matmul, Sides sides, double bar, double goal) {
  Product product{matmul, sides};
  const auto with_cublas = [&] {
    detail::cublas_matmul(product.a.data(), product.b.data(), product.c.data(), sides.m, sides.k,
                          sides.n);
  };
  measure({.flops = sides.work().flops,
           .bytes = sides.work().bytes,
           .baseline = {"cublasSgemm", with_cublas},
           .bar = bar,
           .goal = goal},
          product.call());
  product.verify();
}

void measure_matmul(Matmul matmul, int side, double bar, double goal) {
  measure_matmul(matmul, Sides{side, side, side}, bar, goal);
}

}  // namespace kata
