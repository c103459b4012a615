#include "check/check.hpp"

#include "exercise.hpp"

namespace {

void check_scale(int n) {
  const float factor = 1.7f;
  const auto in = kata::random_input<float>("in", {n});
  auto out = kata::poisoned_output<float>("out", {n});
  kata::run([&] { scale(factor, in.data(), out.data(), n); });
  kata::expect_close(out, [&](int i) {
    kata::Sum<float> product;  // It works out the rounding limit.
    product.add(factor * in.at(i));
    return product;
  });
}

kata::Work work(int n) { return {.flops = 1.0 * n, .bytes = 2.0 * n * sizeof(float)}; }

const kata::Problem scaling{{{"n", 1, 1 << 28}}, check_scale, work};

}  // namespace

TEST_CASE("a few elements") { scaling.each({1, 3}); }

TEST_CASE("around a block") { scaling.each({255, 256, 257}); }

TEST_CASE("many blocks") { scaling(5000); }

TEST_CASE("coalescing" * kata::budget) {
  const int n = 1 << 14;
  const kata::Usage used = scaling.count(n);
  kata::expect_kernel_flops(used, n);
  kata::expect_within({
      .what = "sectors loaded for every 8 floats",
      .measured = used.total(&kata::Counts::global_load_sectors) / (n / 8.0),
      .at_most = 1.5,
      .help = "A sector holds 8 floats. Let neighbouring threads read neighbouring elements.",
  });
}

TEST_CASE("the whole contract") { scaling.check_contract(); }

TEST_CASE("${name}" * kata::benchmark) { scaling.measure(1 << 26); }
