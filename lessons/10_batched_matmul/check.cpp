#include "check/check.hpp"

#include "check/matmul.hpp"
#include "exercise.hpp"

KATA_BASELINE void cublas_batched(cublasContext* handle, const float* a, const float* b, float* c,
                                  int side, int count);

namespace {

using kata::Sides;

/// Each array stacks its matrices, one below another.
struct Problem {
  Sides sides;
  int count;
  kata::Values values = kata::signed_values;
  const kata::Array<float> a = kata::random_input<float>("a", {count * sides.m, sides.k}, values);
  const kata::Array<float> b = kata::random_input<float>("b", {count * sides.k, sides.n}, values);
  kata::Array<float> c = kata::poisoned_output<float>("c", {count * sides.m, sides.n});

  std::string label() const {
    return kata::sizes({{"m", sides.m}, {"k", sides.k}, {"n", sides.n}, {"count", count}});
  }

  kata::Call call() {
    return
        [this] { batched_matmul(a.data(), b.data(), c.data(), sides.m, sides.k, sides.n, count); };
  }

  void verify() const {
    kata::expect_close(c, [this](int row, int col) {
      const int product = row / sides.m;
      kata::Sum<float> sum;
      for (int i = 0; i < sides.k; ++i) sum.add(a.at(row, i) * b.at(product * sides.k + i, col));
      return kata::Expected{sum.value(), values.whole ? 0 : sum.limit()};
    });
  }
};

kata::Work square_work(int side, int count) {
  const double elements = 1.0 * side * side * count;
  return {.flops = 2 * elements * side, .bytes = 3 * elements * sizeof(float)};
}

void check(Problem problem) {
  kata::run(problem.label(), problem.call());
  problem.verify();
}

/// A batch longer than a grid's y or z side is slow to simulate. So it is tried only on an answer
/// that has been seen to spend one of those sides on `count` products, at a warp for each.
void check_long_batch(const kata::sim::KernelCounts& launch, unsigned count) {
  if (launch.grid[1] != count && launch.grid[2] != count) return;
  if (launch.block[0] * launch.block[1] * launch.block[2] > 32) return;
  kata::set_instruction_budget(100'000'000);
  Problem problem{{1, 1, 1}, 65'536};
  kata::count(problem.label(), problem.call());
  problem.verify();
}

void measure(int side, int count, double bar, double goal) {
  Problem problem{{side, side, side}, count};
  const auto with_cublas = [&] {
    cublas_batched(kata::cublas_handle(), problem.a.data(), problem.b.data(), problem.c.data(),
                   side, count);
  };
  const kata::Work work = square_work(side, count);
  kata::measure({.flops = work.flops,
                 .bytes = work.bytes,
                 .baseline = {"cublasSgemmStridedBatched", with_cublas},
                 .bar = bar,
                 .goal = goal},
                problem.call());
  problem.verify();
}

}  // namespace

TEST_CASE("one product") {
  for (const Sides sides : {Sides{1, 1, 1}, {4, 4, 4}, {2, 3, 5}}) check({sides, 1});
}

TEST_CASE("a few products") {
  for (const Sides sides : {Sides{4, 4, 4}, {2, 3, 5}, {5, 3, 2}, {1, 7, 1}, {7, 1, 3}})
    check({sides, 3});
}

TEST_CASE("around a block") {
  for (const int count : {15, 16, 17, 63, 64, 65}) check({{4, 4, 4}, count});
}

TEST_CASE("larger matrices") {
  check({{8, 8, 8}, 35});
  check({{16, 16, 16}, 19});
  check({{17, 15, 31}, 3});
  check({{32, 32, 32}, 5});
}

TEST_CASE("small integers") { check({{3, 3, 3}, 301, kata::small_integers}); }

TEST_CASE("long batches" * kata::on_gpu) {
  // Only a grid's x side may be longer than 65,535.
  check({{3, 5, 2}, 300'007});
  check({{4, 4, 4}, 300'007});
  check({{16, 16, 16}, 5003});
}

TEST_CASE("one launch" * kata::budget) {
  Problem problem{{4, 4, 4}, 1024};
  const kata::Usage used = kata::count(problem.label(), problem.call());
  problem.verify();
  kata::expect_kernel_flops(used, problem.sides.multiply_adds() * problem.count);

  kata::expect_within({
      .what = "kernel launches",
      .measured = used.launches(),
      .at_most = 1,
      .help = "A launch costs far more than a 4 x 4 product. Make the batch a side of the grid.",
  });
  kata::estimate("batched-4", used, square_work(4, problem.count), square_work(4, 1 << 20));
  if (used.activity.launches.size() != 1) return;

  // Done naively, a product loads two floats for each multiply-add.
  const double product_bytes = 2 * problem.sides.multiply_adds() * sizeof(float);
  kata::expect_within({
      .what = "products' worth of loads by the busiest thread",
      .measured = used.busiest_thread_load_bytes() / product_bytes,
      .at_most = 16,
      .help = "The loop has only moved into the kernel. Give different products different threads.",
  });
  check_long_batch(used.activity.launches[0].counts, problem.count);
}

TEST_CASE("batched-4" * kata::benchmark) { measure(4, 1 << 20, 26, 30); }

TEST_CASE("batched-16" * kata::benchmark) { measure(16, 1 << 16, 2.3, 2.55); }
