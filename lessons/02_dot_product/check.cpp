#include "check/check.hpp"

#include "exercise.hpp"

KATA_BASELINE void cublas_dot(cublasContext*, const float* a, const float* b, float* result, int n);

const auto check_dot = [](int n, kata::Values values = {}) {
  const auto a = kata::random_input<float>("a", {n}, values);
  const auto b = kata::random_input<float>("b", {n}, values);
  auto result = kata::poisoned_output<float>("result", {1});
  const auto cublas = [&] {
    cublas_dot(kata::cublas_handle(), a.data(), b.data(), result.data(), n);
  };
  kata::run([&] { dot(a.data(), b.data(), result.data(), n); }, {"cublasSdot", cublas});

  kata::expect_close(result, [&] {
    kata::Sum<float> sum;
    for (int i = 0; i < n; ++i) sum.add(a.at(i) * b.at(i));
    return sum;
  });
};
const auto work = [](int n) { return kata::Work{.flops = 2.0 * n, .bytes = 8.0 * n}; };
const kata::Problem dots{{{"n", 1, 1 << 30}}, check_dot, work};

TEST_CASE("a few terms") { dots.each({1, 2, 3, 4, 7, 8}); }
TEST_CASE("around a warp") { dots.each({31, 32, 33}); }
TEST_CASE("around a block") { dots.each({255, 256, 257, 1023, 1024, 1025}); }
TEST_CASE("many blocks") { dots(5000); }
// A dropped term can hide in the rounding limit, but not among exact terms, none of them zero.
TEST_CASE("small integers") { dots.exactly(20'011, kata::Values{1, 2, true}); }
TEST_CASE("millions of terms" * kata::on_gpu) { dots.exactly(4'000'037, kata::Values{1, 2, true}); }

TEST_CASE("sharing the work" * kata::budget) {
  const double n = 1 << 16;
  const kata::Usage used = dots.count(1 << 16);
  kata::expect_kernel_flops(used, n);
  // A grid that is sized for the card, not for n, may still spend an atomic on each of its warps.
  kata::expect_within({
      .what = "global atomics",
      .measured = used.total(&kata::Counts::global_atomics),
      .at_most = std::clamp(used.warps().value, n / 8, n / 2),
      .help = "Atomics on one address take turns. Add up within the block first.",
  });
  kata::expect_within({
      .what = "floats loaded by the busiest thread",
      .measured = used.busiest_thread_load_bytes() / sizeof(float),
      .at_most = n / 16,
      .help = "One thread is doing much of the adding while the others wait. Share it out.",
  });
  kata::expect_within({
      .what = "blocks in the largest launch",
      .measured = used.largest_grid(),
      .at_least = 2,
      .help = "A block runs on one multiprocessor, and a GPU has dozens. Launch more blocks.",
      .attempt = 0,
  });
}

TEST_CASE("the whole contract") { dots.check_contract(); }

TEST_CASE("long vectors" * kata::estimated) {
  const kata::Usage smaller = dots.count(1 << 19);  // Enough to reach the cap on many a grid.
  dots.estimate("dot", 1 << 27, smaller, dots.count(1 << 20));
}

TEST_CASE("dot" * kata::benchmark) { dots.measure(1 << 27, {.bar = 1.00, .goal = 1.06}); }
