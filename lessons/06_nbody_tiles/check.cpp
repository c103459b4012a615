#include "check/check.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "exercise.hpp"

KATA_BASELINE void untiled_gravity(const float4* bodies, float4* accelerations, int n,
                                   float softening_squared);

namespace {

constexpr int mass = 3;  // The column of w.

/// Bodies scattered through a cube, with masses that differ.
double cloud(int, int field) { return field == mass ? kata::uniform(0.5, 2) : kata::uniform(); }

/// Whole masses at (0,0,0) and (1,1,1). With softening_squared = 1 a pull is 0 or ±mass / 8.
double two_heaps(int body, int field) {
  return field == mass ? std::floor(kata::uniform(1, 5)) : body % 3 == 0;
}

/// Two flat spirals, side by side.
double galaxies(int body, int field) {
  const double angle = 2.4 * body, distance = 0.04 * std::sqrt(body),
               centre = body % 2 ? 0.8 : -0.8;
  const double fields[] = {centre + distance * std::cos(angle), distance * std::sin(angle), 0, 1};
  return fields[field];
}

struct Problem {
  int n;
  kata::ValueAt scene = cloud;
  float softening_squared = kata::uniform(0.005, 0.02);
  const kata::Array<float> bodies = kata::input<float>("bodies", {n, 4}, scene);
  kata::Array<float> accelerations = kata::poisoned_output<float>("accelerations", {n, 4});

  std::string label() const { return kata::sizes({{"n", n}}); }

  double pairs() const { return 1.0 * n * n; }

  kata::Call call(decltype(&gravity) function = gravity) {
    return [this, function] {
      function(bodies.data<float4>(), accelerations.data<float4>(), n, softening_squared);
    };
  }

  double pull(int i, int j, int axis) const {
    const auto d = [&](int along) { return bodies.at(j, along) - bodies.at(i, along); };
    const double squared = d(0) * d(0) + d(1) * d(1) + d(2) * d(2) + softening_squared;
    return bodies.at(j, mass) * d(axis) / (squared * std::sqrt(squared));
  }

  kata::Oracle oracle() const {
    return [this](int i, int axis) -> kata::Expected {
      if (axis == mass) return 0.0;
      double sum = 0, magnitude = 0;
      for (int j = 0; j < n; ++j) {
        const double term = pull(i, j, axis);
        sum += term;
        magnitude += std::abs(term);
      }
      // Two close neighbours can cancel, so a running sum may be as large as `magnitude` even
      // where the total is small. The limit's 32 roundoffs cover a term's own, rsqrtf's included.
      const double roundoff = std::numeric_limits<float>::epsilon() / 2;
      return {sum, kata::rounding_limit(roundoff, magnitude, magnitude, n)};
    };
  }

  void check(kata::Sampled sampled = {}) {
    kata::run(label(), call());
    kata::expect_close(accelerations, oracle(), sampled);
  }
};

void check_counts(std::initializer_list<int> counts) {
  for (const int n : counts) Problem{n}.check();
}

kata::Figure busiest_thread_flops(const kata::Usage& used) {
  kata::Figure most{0, used.total(&kata::Counts::flops).worst};
  for (const auto& launch : used.activity.launches)
    most.value = std::max<double>(most.value, launch.counts.busiest_thread_flops);
  return most;
}

constexpr int benchmark_bodies = 131'072;

kata::Work work(int n) { return {.flops = 20.0 * n * n, .bytes = 2.0 * n * sizeof(float4)}; }

}  // namespace

TEST_CASE("a few bodies") { check_counts({1, 2, 3, 7}); }

TEST_CASE("around a tile") { check_counts({31, 33, 64, 255, 257}); }

TEST_CASE("small integers") { Problem{130, two_heaps, 1}.check(); }

TEST_CASE("two galaxies") {
  Problem problem{200, galaxies};
  kata::run(problem.label(), problem.call());
  std::vector<kata::Arrow> arrows(problem.n);
  for (int i = 0; i < problem.n; ++i)
    arrows[i] = {problem.bodies.at(i, 0), problem.bodies.at(i, 1), problem.accelerations.got(i, 0),
                 problem.accelerations.got(i, 1)};
  kata::show_arrows("Your accelerations", arrows);
  kata::expect_close(problem.accelerations, problem.oracle());
}

TEST_CASE("many bodies" * kata::on_gpu) {
  Problem{1025}.check();
  Problem{20'011}.check({1000});
}

TEST_CASE("tiles and parts" * kata::budget) {
  Problem problem{1024};
  const kata::Usage used = kata::count(problem.label(), problem.call());
  kata::expect_close(problem.accelerations, problem.oracle(), {400});
  kata::expect_kernel_flops(used, 8 * problem.pairs());  // Even if each pair is visited once.
  kata::estimate("nbody", used, work(problem.n), work(benchmark_bodies));

  // A block that works for b bodies scores 16 / b, so any from 8 bodies up passes.
  kata::expect_within({
      .what = "bytes loaded from global memory per pair",
      .measured = used.total(&kata::Counts::global_load_bytes) / problem.pairs(),
      .at_most = 2.5,
      .help = "Every body in a block needs the same sources. Load each once, into a shared tile. "
              "If you do, give each block more bodies: with B of them, a pair costs 16 / B bytes.",
  });
  // One thread a body scores 1, and two score a little over 0.5.
  const double flops_per_body = used.total(&kata::Counts::flops).value / problem.n;
  kata::expect_within({
      .what = "bodies' worth of arithmetic done by the busiest thread",
      .measured = busiest_thread_flops(used) / flops_per_body,
      .at_most = 0.75,
      .help = "1,024 threads leave most of a GPU idle. Split each body's sum over several threads.",
      .attempt = kata::unlimited,
  });
}

TEST_CASE("nbody" * kata::benchmark) {
  Problem problem{benchmark_bodies};
  kata::measure({.flops = work(problem.n).flops,
                 .bytes = work(problem.n).bytes,
                 .baseline = {"the stub", problem.call(untiled_gravity)},
                 .bar_ms = 6.0,
                 .goal_ms = 5.2},
                problem.call());
  kata::expect_close(problem.accelerations, problem.oracle(), {400});
}
