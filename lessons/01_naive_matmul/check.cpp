#include "check/check.hpp"

#include "check/matmul.hpp"
#include "exercise.hpp"

using kata::Counts;

TEST_CASE("small matrices") { kata::check_small_matmuls(matmul); }

TEST_CASE("ragged edges") { kata::check_matmul_edges(matmul, {32, 8, 32}); }

TEST_CASE("large matrices" * kata::on_gpu) { kata::check_large_matmuls(matmul); }

TEST_CASE("coalescing" * kata::budget) {
  const kata::Sides sides{64, 32, 96};
  const kata::Usage used = kata::count_matmul(matmul, sides);
  kata::estimate_matmul("naive-4096", used, sides, 4096);

  // A warp needs one element of `a` for each row that it spans, and each lies in its own sector.
  // So blocks 32, 16 and 8 wide score 1, 1.33 and 2.5, and a warp that runs down a column 6.6.
  kata::expect_within({
      .what = "sectors loaded for each sector needed",
      .measured = used.ratio(&Counts::global_load_sectors, &Counts::ideal_global_load_sectors),
      .at_most = 3,
      .help = "Neighbours in a warp differ in threadIdx.x. Do they read neighbouring addresses?",
      .attempt = kata::unlimited,
  });
  kata::expect_within({
      .what = "floats that a warp loads at a time",
      .measured =
          used.ratio(&Counts::global_load_bytes, &Counts::global_load_requests) / sizeof(float),
      .at_least = 16,
      .help = "Most lanes of each warp are empty. Give a block a multiple of 32 threads.",
      .attempt = 0,
  });
  kata::expect_within({
      .what = "outputs' worth of loads by the busiest thread",
      .measured = used.busiest_thread_load_bytes() / (2.0 * sides.k * sizeof(float)),
      .at_most = 16,
      .help = "A few threads are doing all the work. Give each element of c a thread of its own.",
  });
}

TEST_CASE("the whole contract") { kata::check_matmul_contract(matmul); }

TEST_CASE("naive-4096" * kata::benchmark) { kata::measure_matmul(matmul, 4096, 0.10); }
