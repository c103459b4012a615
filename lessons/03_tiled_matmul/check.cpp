#include "check/check.hpp"

#include "check/matmul.hpp"
#include "exercise.hpp"

using kata::Counts;

TEST_CASE("small matrices") { kata::check_small_matmuls(matmul); }

// One below, at and one above a multiple of both 16 and 32.
TEST_CASE("ragged edges") { kata::check_matmul_edges(matmul, {32, 32, 32}); }

TEST_CASE("large matrices" * kata::on_gpu) { kata::check_large_matmuls(matmul); }

TEST_CASE("reuse" * kata::budget) {
  const kata::Sides sides{64, 64, 64};
  const kata::Usage used = kata::count_matmul(matmul, sides);
  kata::estimate_matmul("tiled-4096", used, sides, 4096);

  // Tiles of side t load 2 / t, so 8, 16 and 32 all pass. Tiling only one matrix loads over 1.
  kata::expect_within({
      .what = "floats loaded from global memory for each multiply-add",
      .measured = used.total(&Counts::global_load_bytes) / sizeof(float) / sides.multiply_adds(),
      .at_most = 0.25,
      .help = "A block should load each element once, and its inner loop read only the tiles.",
      .attempt = 1.5,
  });
  kata::expect_within({
      .what = "floats read from shared memory for each one loaded from global memory",
      .measured = used.ratio(&Counts::shared_load_bytes, &Counts::global_load_bytes),
      .at_least = 2,
      .help = "A tile pays for itself when many threads read what one thread loaded.",
      .attempt = 0.5,
  });
}

TEST_CASE("the whole contract") { kata::check_matmul_contract(matmul); }

TEST_CASE("tiled-4096" * kata::benchmark) { kata::measure_matmul(matmul, 4096, 0.16); }
