#include "check/check.hpp"

#include "check/matmul.hpp"
#include "exercise.hpp"

using kata::Counts;

TEST_CASE("small matrices") { kata::check_small_matmuls(matmul); }

TEST_CASE("rows that are not aligned") {
  kata::check_matmul(matmul, {6, 10, 8});
  kata::check_matmul(matmul, {6, 8, 10});
}

TEST_CASE("ragged edges") { kata::check_matmul_edges(matmul, {64, 16, 64}); }

TEST_CASE("aligned rows in ragged tiles") { kata::check_matmul(matmul, {131, 20, 132}); }

TEST_CASE("large matrices" * kata::on_gpu) { kata::check_large_matmuls(matmul); }

// Without the optimiser, nvcc may split a float4 load into four that any address suits.
TEST_CASE("rows that are not aligned, optimised" * kata::budget) {
  kata::count_matmul(matmul, {6, 10, 14});
}

TEST_CASE("arithmetic intensity" * kata::budget) {
  const kata::Sides sides{256, 128, 256};
  const kata::Usage used = kata::count_matmul(matmul, sides);
  const double multiply_adds = sides.multiply_adds();

  // One output a thread scores 8; patches of 8 x 1, 4 x 4 and 8 x 8 score 4.5, 2 and 1.
  kata::expect_within({
      .what = "bytes read from shared memory per multiply-add",
      .measured = used.total(&Counts::shared_load_bytes) / multiply_adds,
      .at_most = 2.5,
      .help = "A patch of h x w outputs needs h + w values for h * w multiply-adds.",
      .attempt = 5,
  });
  // Tiles of 16 score 0.5, and of 128, 0.06. A patch of 8 x 8 fed from global memory scores 1.
  kata::expect_within({
      .what = "bytes read from global memory per multiply-add",
      .measured = used.total(&Counts::global_load_bytes) / multiply_adds,
      .at_most = 0.5,
      .help = "Keep the shared slices: a block should load each element that it needs once.",
  });
  // A patch in local memory scores 8.
  kata::expect_within({
      .what = "bytes of local memory traffic per multiply-add",
      .measured = used.total(&Counts::local_bytes) / multiply_adds,
      .at_most = 1,
      .help = "An array stays in registers only if every index is a constant. Unroll its loops.",
      .attempt = kata::unlimited,
  });
  // Four with no vector loads, and 6.4 with float4 for one matrix only.
  kata::expect_within({
      .what = "bytes for each lane in the average global load",
      .measured = used.ratio(&Counts::global_load_bytes,
                             [](const Counts& c) { return 32.0 * c.global_load_requests; }),
      .at_least = 8,
      .help = "These rows are aligned. Load both a and b with float4, a whole warp at a time.",
      .attempt = 0,
  });
}

// A deep product, so that storing c counts for little, as in the benchmark.
TEST_CASE("estimated speed" * kata::estimated) {
  const kata::Sides sides{128, 512, 128};
  kata::estimate_matmul("register-4096", kata::count_matmul(matmul, sides), sides, 4096);
}

TEST_CASE("the whole contract") { kata::check_matmul_contract(matmul); }

TEST_CASE("register-4096" * kata::benchmark) { kata::measure_matmul(matmul, 4096, 0.78); }
