#include "check/check.hpp"

#include "exercise.hpp"

namespace {

struct Problem {
  int n;
  kata::Values values = kata::signed_values;
  const float a = values.whole ? 3 : kata::uniform(2, 3);
  const kata::Array<float> x = kata::random_input<float>("x", {n}, values, kata::on_host);
  kata::Array<float> y =
      kata::random_input<float>("y", {n}, values, {.memory = kata::Memory::host, .writable = true});
  cudaError_t status = cudaSuccess;

  std::string label() const { return kata::sizes({{"n", n}}); }

  kata::Call call() {
    return [this] { status = saxpy(a, x.data(), y.data(), n); };
  }

  void verify() const {
    kata::expect_that(status == cudaSuccess,
                      std::string("`saxpy` returned ") + cudaGetErrorName(status));
    const auto compare = values.whole ? kata::expect_equal : kata::expect_close;
    compare(y,
            [this](int i, int) {
              kata::Sum<float> sum;
              sum.add(a * x.at(i));
              sum.add(y.at(i));
              return sum;
            },
            {});
  }
};

void check_lengths(std::initializer_list<int> lengths, kata::Values values = {}) {
  for (const int n : lengths) {
    Problem problem{n, values};
    kata::run(problem.label(), problem.call());
    problem.verify();
  }
}

}  // namespace

TEST_CASE("a few elements") { check_lengths({1, 2, 7}); }

TEST_CASE("around a block") { check_lengths({255, 256, 257, 1023, 1024, 1025}); }

TEST_CASE("many blocks") { check_lengths({5000}); }

TEST_CASE("small integers") { check_lengths({3001}, kata::small_integers); }

TEST_CASE("millions of elements" * kata::on_gpu) { check_lengths({4'000'037}); }

TEST_CASE("out of memory" * kata::on_simulator) {
  Problem problem{1000};
  kata::limit_device_memory(problem.n * sizeof(float) * 3 / 2);
  kata::run("room for only one of the arrays", [&] {
    problem.call()();
    cudaGetLastError();  // The error is expected, and must not be blamed on a later launch.
  });
  // Working in pieces, or in managed memory, may succeed all the same.
  if (problem.status == cudaSuccess && problem.y.got(0) != problem.y.at(0)) return problem.verify();

  kata::expect_that(problem.status == cudaErrorMemoryAllocation,
                    std::string("device memory ran out, but `saxpy` returned ") +
                        cudaGetErrorName(problem.status));
  kata::expect_equal(problem.y, [&](int i, int) { return problem.y.at(i); });
}

TEST_CASE("many threads, no leaks" * kata::budget) {
  Problem problem{1 << 14};
  const kata::Usage used = kata::count(problem.label(), problem.call());
  problem.verify();
  kata::expect_kernel_flops(used, problem.n);

  kata::expect_within({
      .what = "elements handled by the busiest thread",
      .measured = used.busiest_thread_load_bytes() / (2 * sizeof(float)),
      .at_most = 64,
      .help = "A GPU thread is slow on its own. Launch one for each element.",
  });
  kata::expect_within({
      .what = "bytes of device memory never freed",
      .measured = {static_cast<double>(used.activity.leaked_bytes)},
      .at_most = 0,
      .help = "Each cudaMalloc needs its cudaFree.",
      .attempt = kata::unlimited,
  });
}
