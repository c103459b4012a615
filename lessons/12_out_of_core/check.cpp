#include "check/check.hpp"

#include <cuda_runtime_api.h>

#include <algorithm>

#include "check/gemv.hpp"
#include "exercise.hpp"

namespace {

using kata::CopyKind;
using kata::Shape;
using kata::sim::CopyRecord;

constexpr std::size_t least_allowance = 4096;

kata::Oracle maxima_oracle(const kata::Array<float>& m, const kata::Array<float>& w) {
  return [&](int vector, int) {
    return kata::largest_of_product(m, [&](int col) { return w.at(vector, col); });
  };
}

struct Problem {
  const kata::Array<float> m, w;
  std::size_t allowance;
  kata::Array<float> maxima = kata::poisoned_output<float>("maxima", {w.rows()}, kata::on_host);

  static Problem random(Shape shape, int vectors, std::size_t allowance = least_allowance,
                        kata::Values of_m = {}, kata::Values of_w = {}) {
    return {kata::random_input<float>("m", shape, of_m, kata::pinned),
            kata::random_input<float>("w", {vectors, shape.cols}, of_w, kata::on_host), allowance};
  }

  /// A maximum hides every row but one. Here that one is `winner`.
  static Problem won_by(Shape shape, int winner, std::size_t allowance = least_allowance) {
    const auto element = [&](int row, int) { return kata::uniform() + (row == winner ? 2 : 0); };
    return {kata::input<float>("m", shape, element, kata::pinned),
            kata::random_input<float>("w", {1, shape.cols}, {.low = 0.5, .high = 1}, kata::on_host),
            allowance};
  }

  double m_bytes() const { return 1.0 * m.rows() * m.cols() * sizeof(float); }

  std::string label() const {
    return kata::sizes(
        {{"rows", m.rows()}, {"cols", m.cols()}, {"vectors", w.rows()}, {"allowance", allowance}});
  }

  kata::Call call() {
    kata::allow({.cublas = true});
    return [this] {
      streamed_maxima(m.data(), w.data(), maxima.data(), m.rows(), m.cols(), w.rows(), allowance);
    };
  }

  kata::Oracle oracle() const { return maxima_oracle(m, w); }

  void check(const std::string& note = "") {
    kata::run(label() + note, call());
    kata::expect_close(maxima, oracle());
  }

  kata::Usage count() {
    kata::Usage used = kata::count(label(), call());
    kata::expect_close(maxima, oracle());
    return used;
  }
};

void check_winners(Shape shape, std::size_t allowance = least_allowance) {
  for (const int winner : {0, shape.rows / 2, shape.rows - 1})
    Problem::won_by(shape, winner, allowance).check(", largest in row " + std::to_string(winner));
}

void check_negative(Shape shape) {
  Problem::random(shape, 2, least_allowance, {.low = -1, .high = -0.1}, {.low = 0.1, .high = 1})
      .check(", all results negative");
}

/// The bytes of the chosen copies from the host to a device.
template <class Chosen>
kata::Figure uploaded(kata::Usage used, Chosen chosen) {
  std::erase_if(used.activity.copies, [&](const CopyRecord& copy) { return !chosen(copy); });
  return used.copied_bytes(CopyKind::host_to_device);
}

/// Eight times its allowance.
Problem budget_problem() { return Problem::random({512, 64}, 3, 16 << 10); }

void expect_within_allowance(const kata::Usage& used, const Problem& problem, const char* what) {
  kata::expect_within({
      .what = what,
      .measured = {static_cast<double>(used.activity.peak_device_bytes)},
      .at_most = static_cast<double>(problem.allowance),
      .help =
          "Pass the rows of m through a few small buffers, and leave room for w and the maxima.",
  });
}

void measure(const kata::Array<float>& m, int vectors, kata::Benchmark benchmark) {
  const auto w = kata::random_input<float>("w", {vectors, m.cols()}, {}, kata::on_host);
  auto maxima = kata::poisoned_output<float>("maxima", {vectors}, kata::on_host);
  const std::size_t m_bytes = sizeof(float) * m.rows() * m.cols();
  void* whole = nullptr;
  REQUIRE(cudaMalloc(&whole, m_bytes) == cudaSuccess);

  benchmark.flops = 2.0 * vectors * m.rows() * m.cols();
  benchmark.bytes = benchmark.link_bytes = m_bytes;
  benchmark.baseline = {"one pinned copy of m",
                        [&] { cudaMemcpy(whole, m.data(), m_bytes, cudaMemcpyHostToDevice); }};
  kata::allow({.cublas = true});
  kata::measure(benchmark, [&] {
    streamed_maxima(m.data(), w.data(), maxima.data(), m.rows(), m.cols(), vectors, 256 << 20);
  });
  cudaFree(whole);
  // Each vector costs the oracle a pass over m.
  kata::expect_close(maxima, maxima_oracle(m, w), {1});
}

}  // namespace

TEST_CASE("one chunk") {
  for (const Shape shape : {Shape{1, 1}, {1, 5}, {5, 1}, {3, 7}}) Problem::random(shape, 1).check();
}

TEST_CASE("several vectors") {
  Problem::random({6, 5}, 3).check();
  check_negative({9, 4});
}

TEST_CASE("many chunks") {
  for (const int rows : {63, 64, 65}) check_winners({rows, 32});
  Problem::random({211, 21}, 3).check();
  check_negative({101, 31});
}

TEST_CASE("small integers") {
  Problem problem =
      Problem::random({97, 13}, 4, least_allowance, kata::small_integers, kata::small_integers);
  kata::run(problem.label(), problem.call());
  kata::expect_equal(problem.maxima, problem.oracle());
}

TEST_CASE("two devices" * kata::on_simulator) {
  kata::set_device_count(2);
  Problem::random({1, 3}, 1).check();
  check_negative({3, 4});
  check_winners({101, 31});
  Problem::random({211, 21}, 3).check();
}

TEST_CASE("large matrices" * kata::on_gpu) {
  Problem::random({20'011, 257}, 9, 4 << 20).check();
  check_winners({1001, 4099}, 4 << 20);
}

TEST_CASE("streaming through one device" * kata::budget) {
  kata::set_device_count(1);
  Problem problem = budget_problem();
  const kata::Usage used = problem.count();

  expect_within_allowance(used, problem, "bytes held on one device");
  kata::expect_within({
      .what = "bytes sent for each byte of m",
      .measured = used.copied_bytes(CopyKind::host_to_device) / problem.m_bytes(),
      .at_most = 1.5,
      .help = "The link is the slow part. Let every vector use a chunk while it is there.",
      .attempt = kata::unlimited,
  });
  const auto can_overlap = [](const CopyRecord& copy) {
    return copy.pinned && copy.overlaps_kernel;
  };
  kata::expect_within({
      .what = "share of m sent in pinned copies that can overlap a kernel",
      .measured = uploaded(used, can_overlap) / problem.m_bytes(),
      .at_least = 0.4,
      .help = "Copy straight from m with cudaMemcpyAsync, in another stream than the last kernel.",
      .attempt = 0,
  });
  kata::expect_within({
      .what = "floats copied back for each element of the products",
      .measured = used.copied_bytes(CopyKind::device_to_host) /
                  (1.0 * problem.m.rows() * problem.w.rows() * sizeof(float)),
      .at_most = 0.5,
      .help = "Only the maxima need to come back.",
      .attempt = kata::unlimited,
  });
  kata::expect_within({
      .what = "bytes of device memory never freed",
      .measured = {static_cast<double>(used.activity.leaked_bytes)},
      .at_most = 0,
      .help = "Free every buffer once its stream has finished with it.",
      .attempt = kata::unlimited,
  });
}

TEST_CASE("sharing between two devices" * kata::budget) {
  kata::set_device_count(2);
  Problem problem = budget_problem();
  const kata::Usage used = problem.count();

  expect_within_allowance(used, problem, "bytes held on the fuller of two devices");
  const auto sent_to = [&](int device) {
    return uploaded(used, [&](const CopyRecord& copy) { return copy.device == device; }).value;
  };
  kata::expect_within({
      .what = "share of m sent to the less used device",
      .measured = {std::min(sent_to(0), sent_to(1)) / problem.m_bytes()},
      .at_least = 0.3,
      .help = "Ask cudaGetDeviceCount, and choose among the devices with cudaSetDevice.",
      .attempt = 0,
  });
}

// Pinning 2 GiB takes seconds, so the two benchmarks share their matrix.
TEST_CASE("out of core" * kata::benchmark) {
  const auto m = kata::random_input<float>("m", {1 << 19, 1 << 10}, {}, kata::pinned);
  measure(m, 1, {.name = "out-of-core", .bar = 0.96, .goal = 1.00});
  measure(m, 32, {.name = "out-of-core-32-vectors"});
}
