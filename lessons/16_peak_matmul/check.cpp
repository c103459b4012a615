#include "check/check.hpp"

#include "check/matmul.hpp"
#include "exercise.hpp"

using kata::Counts;

TEST_CASE("small matrices") { kata::check_small_matmuls(matmul); }

TEST_CASE("rows that are not aligned") {
  kata::check_matmul(matmul, {6, 10, 8});
  kata::check_matmul(matmul, {6, 8, 10});
}

TEST_CASE("every buffer used again") { kata::check_matmul(matmul, {40, 100, 36}); }

TEST_CASE("ragged edges") { kata::check_matmul_edges(matmul, {128, 8, 128}); }

TEST_CASE("large matrices" * kata::on_gpu) {
  kata::check_large_matmuls(matmul);
  // More tiles than a GPU runs at once, and not a whole number of waves.
  kata::check_matmul(matmul, {3001, 1003, 2999}, kata::small_integers);
  // Too few tiles for even one wave: small, deep and narrow.
  for (const kata::Sides sides : {kata::Sides{500, 515, 509}, {130, 20'001, 250}, {4001, 2002, 60}})
    kata::check_matmul(matmul, sides, kata::small_integers);
}

TEST_CASE("copying while computing" * kata::budget) {
  const kata::Sides sides{256, 128, 256};
  const kata::Usage used = kata::count_matmul(matmul, sides);

  // It is enough to copy one of the two matrices asynchronously.
  kata::expect_within({
      .what = "percent of the loaded bytes that are copied asynchronously",
      .measured = used.ratio(&Counts::async_copy_bytes, &Counts::global_load_bytes) / 0.01,
      .at_least = 25,
      .help = "Fill the shared slices with __pipeline_memcpy_async.",
  });
  // All but the last slice can be read with a copy in flight. Copy, wait, compute scores zero.
  kata::expect_within({
      .what = "percent of the shared reads made with a copy in flight",
      .measured =
          used.ratio(&Counts::overlapped_shared_load_bytes, &Counts::shared_load_bytes) / 0.01,
      .at_least = 50,
      .help = "Start copying the next slice before you multiply this one, and wait for it after.",
      .attempt = 0,
  });
  // Patches of 8 x 8 score 0.125 in paired lanes, 0.19 in rows of lanes, 0.25 read a float at a
  // time, and 0.31 with a two-way bank conflict. Patches of 4 x 4 in rows of lanes score 0.38.
  kata::expect_within({
      .what = "shared load wavefronts for each multiply-add of a warp",
      .measured = used.total(&Counts::shared_load_wavefronts) / (sides.multiply_adds() / 32),
      .at_most = 0.28,
      .help = "Use patches of 8 x 8, and let a warp's lanes read neighbouring float4s.",
      .attempt = kata::unlimited,
  });
  // Tiles of 32 score 0.25, and of 128, 0.06.
  kata::expect_within({
      .what = "bytes of global loads and local traffic per multiply-add",
      .measured = used.total([](const Counts& c) { return c.global_load_bytes + c.local_bytes; }) /
                  sides.multiply_adds(),
      .at_most = 0.5,
      .help = "As in lesson 15: read both matrices from shared slices, and unroll the patch.",
  });
}

// A deep product, so that storing c counts for little, as in the benchmark.
TEST_CASE("estimated speed" * kata::estimated) {
  const kata::Sides sides{128, 512, 128};
  kata::estimate_matmul("matmul-4096", kata::count_matmul(matmul, sides), sides, 4096);
}

TEST_CASE("the whole contract") { kata::check_matmul_contract(matmul, 65'536); }

TEST_CASE("matmul-4096" * kata::benchmark) { kata::measure_matmul(matmul, 4096, 1.04, 1.10); }

TEST_CASE("matmul-4097" * kata::benchmark) { kata::measure_matmul(matmul, 4097, 1.08, 1.18); }

// Shapes with too few tiles of 128 x 128 to fill a card. They go beyond the lesson's task.
TEST_CASE("matmul-1024" * kata::ungraded_benchmark) {
  kata::measure_matmul(matmul, {1024, 1024, 1024}, 1.00, 1.08);
}

TEST_CASE("matmul-512" * kata::ungraded_benchmark) {
  kata::measure_matmul(matmul, {512, 512, 512}, 0.97, 1.08);
}

TEST_CASE("matmul-deep" * kata::ungraded_benchmark) {
  kata::measure_matmul(matmul, {256, 65'536, 256}, 0.97, 1.08);
}

TEST_CASE("matmul-narrow" * kata::ungraded_benchmark) {
  kata::measure_matmul(matmul, {8192, 8192, 64}, 0.97, 1.08);
}
