#include "check/check.hpp"

#include <cmath>

#include "exercise.hpp"

namespace {

/// The arguments of one call.
struct Saxpy {
  int n;
  const float a = std::round(kata::uniform(2, 3) * 8) / 8;
  const kata::Array<float> x = kata::random_input<float>("x", {n}, {}, kata::on_host);
  kata::Array<float> y =
      kata::random_input<float>("y", {n}, {}, {.memory = kata::Memory::host, .writable = true});
  cudaError_t status = cudaSuccess;

  kata::Call call() {
    return [this] { status = saxpy(a, x.data(), y.data(), n); };
  }

  void expect_status(cudaError_t expected, const std::string& event = "") const {
    kata::expect_that(status == expected, event + "`saxpy` returned " + cudaGetErrorName(status));
  }

  void expect_right() const {
    expect_status(cudaSuccess);
    kata::expect_close(y, [this](int i) {
      kata::Sum<float> sum;
      sum.add(a * x.at(i));
      sum.add(y.at(i));
      return sum;
    });
  }

  void expect_to_cope_without_memory() const {
    // Working in pieces, or in managed memory, may succeed all the same.
    if (status == cudaSuccess && y.got(0) != y.at(0)) return expect_right();
    expect_status(cudaErrorMemoryAllocation, "device memory ran out, but ");
    kata::expect_equal(y, [this](int i) { return y.at(i); });
  }
};

/// An answer that works in pieces makes many calls, of which the first few are enough.
constexpr int most_failures = 8;

std::size_t leaked_after_an_error() {
  Saxpy arguments{1000};
  for (int nth = 1; nth <= most_failures; ++nth) {
    const std::optional<kata::Mishap> mishap = kata::run_with_failure(nth, arguments.call());
    if (!mishap || mishap->leaked_bytes > 0) return mishap ? mishap->leaked_bytes : 0;
  }
  return 0;
}

const auto check_saxpy = [](int n) {
  Saxpy arguments{n};
  kata::run(arguments.call());
  arguments.expect_right();
};

const kata::Problem lengths{{{"n", 1, 1 << 28}}, check_saxpy};

}  // namespace

TEST_CASE("a few elements") { lengths.each({1, 2, 7}); }

TEST_CASE("around a block") { lengths.each({255, 256, 257, 1023, 1024, 1025}); }

TEST_CASE("many blocks") { lengths(5000); }

TEST_CASE("small integers") { lengths.exactly(3001); }

TEST_CASE("millions of elements" * kata::on_gpu) { lengths(4'000'037); }

TEST_CASE("out of memory" * kata::on_simulator) {
  Saxpy arguments{1000};
  kata::limit_device_memory(arguments.n * sizeof(float) * 3 / 2);
  kata::run("room for only one of the arrays", [&] {
    arguments.call()();
    cudaGetLastError();  // The error is expected, and must not be blamed on a later launch.
  });
  arguments.expect_to_cope_without_memory();
}

TEST_CASE("each call fails in turn" * kata::on_simulator) {
  Saxpy arguments{1000};
  for (int nth = 1; nth <= most_failures; ++nth) {
    const std::optional<kata::Mishap> mishap = kata::run_with_failure(nth, arguments.call());
    if (!mishap) return arguments.expect_right();
    if (mishap->is_allocation)
      arguments.expect_to_cope_without_memory();
    else
      arguments.expect_status(cudaErrorUnknown, "a " + mishap->call + " failed, but ");
  }
}

TEST_CASE("many threads, no leaks" * kata::budget) {
  const int n = 1 << 14;
  const kata::Usage used = lengths.count(n);
  kata::expect_kernel_flops(used, n);

  kata::expect_within({
      .what = "elements handled by the busiest thread",
      .measured = used.busiest_thread_load_bytes() / (2 * sizeof(float)),
      .at_most = 64,
      .help = "A GPU thread is slow on its own. Launch one for each element.",
  });
  const std::size_t leaked = used.activity.leaked_bytes;
  kata::expect_within({
      .what = "bytes of device memory never freed",
      .measured = {static_cast<double>(leaked > 0 ? leaked : leaked_after_an_error())},
      .at_most = 0,
      .help = leaked > 0 ? "Each cudaMalloc needs its cudaFree."
                         : "This call was made to fail. An early return must free what it holds.",
      .attempt = kata::unlimited,
  });
}

TEST_CASE("the whole contract") { lengths.check_contract(); }
