#include "check/check.hpp"

#include <cfloat>
#include <cmath>
#include <optional>

#include "check/tensor_cores.hpp"
#include "exercise.hpp"

KATA_BASELINE void cublas_product(cublasContext* handle, const __nv_bfloat16* a,
                                  const __nv_bfloat16* b, float* c, int m, int k, int n);

namespace {

using kata::Counts;

const auto check_product = [](int m, int k, int n, bool is_drawn = false) {
  auto a = kata::random_input<kata::Bfloat16>("a", {m, k});
  auto b = kata::random_input<kata::Bfloat16>("b", {n, k});
  auto c = kata::poisoned_output<float>("c", {m, n});
  std::optional<kata::TilePictures> pictures;
  if (is_drawn) pictures.emplace(std::initializer_list<kata::Array<kata::Bfloat16>*>{&a, &b});
  const auto *left = a.data<__nv_bfloat16>(), *right = b.data<__nv_bfloat16>();
  kata::run([&] { matmul(left, right, c.data(), m, k, n); },
            {"cublasGemmEx",
             [&] { cublas_product(kata::cublas_handle(), left, right, c.data(), m, k, n); }});

  kata::expect_close(c, [&](int row, int col) -> kata::Expected {
    kata::Sum<float> sum;
    double largest = 0;
    for (int i = 0; i < k; ++i) {
      sum.add(a.at(row, i) * b.at(col, i));
      largest = std::max(largest, std::abs(sum.value()));
    }
    // A tensor core adds eight terms or more at once, and then cuts the sum off where an ordinary
    // addition would round it. Those errors all lean one way.
    return {sum.value(), sum.limit() + k / 8.0 * FLT_EPSILON * largest};
  });
};

kata::Work work(int m, int k, int n) {
  return {
      .flops = 2.0 * m * k * n, .bytes = 2.0 * (m + n) * k + 4.0 * m * n, .on_tensor_cores = true};
}

const kata::Problem products{
    {{"m", 1, 65'536}, {"k", 16, 16'384, 16}, {"n", 1, 65'536}}, check_product, work};

kata::Usage count_on_tensor_cores(int m, int k, int n) {
  kata::Usage used = products.count({m, k, n});
  kata::expect_tensor_cores(used, used.work.flops,
                            "Let each warp multiply whole fragments, with `mma_sync` or `mma`.");
  return used;
}

}  // namespace

TEST_SUITE("wmma") {
  TEST_CASE("one fragment") { products({16, 16, 16}); }
  TEST_CASE("several fragments") { products.each({{16, 48, 16}, {48, 16, 32}, {16, 32, 144}}); }
  TEST_CASE("small integers") { products.exactly({144, 80, 48}); }
  TEST_CASE("on tensor cores" * kata::budget) { count_on_tensor_cores(32, 64, 48); }
}

TEST_SUITE("lanes") {
  TEST_CASE("every element different" * kata::on_simulator) { products({16, 64, 16}, true); }
  TEST_CASE("part of a fragment") { products.each({{1, 16, 1}, {3, 16, 5}, {9, 32, 7}}); }
  TEST_CASE("ragged edges") { products.each({{17, 48, 15}, {31, 16, 42}}); }
  TEST_CASE("ragged, and on tensor cores" * kata::budget) { count_on_tensor_cores(29, 64, 43); }
}

TEST_SUITE("tiles") {
  TEST_CASE("around a tile") { products.each({{63, 64, 65}, {129, 80, 127}}); }
  TEST_CASE("tall, wide and deep") {
    products.each({{261, 16, 6}, {5, 16, 268}});
    products.exactly({20, 400, 36});
  }
  TEST_CASE("large matrices" * kata::on_gpu) {
    products.each({{1501, 784, 2050}, {300, 16'384, 260}, {65'536, 32, 9}, {9, 32, 65'536}});
    products.exactly({3001, 1040, 2999});
  }
  TEST_CASE("shared tiles" * kata::budget) {
    const kata::Usage used = count_on_tensor_cores(128, 256, 256);
    // Tiles of 64 x 64 score 62.5, or more if they fetch a slice too many. Tiles of 32 x 32 score
    // 125, and a fragment at a time 250.
    kata::expect_within({
        .what = "bytes loaded for a thousand multiply-adds",
        .measured = used.total(&Counts::global_load_bytes) / (used.work.flops / 2000),
        .at_most = 100,
        .help = "Let the warps of a block share slices of a and b, for a tile of 64 x 64 or more.",
        .attempt = 130,
    });
    kata::expect_conflict_free_tiles(used);
  }
  // Wide enough for the largest tile that a block can hold.
  TEST_CASE("estimated speed" * kata::estimated) {
    products.estimate("mma-4096", {4096, 4096, 4096}, products.count({256, 512, 256}));
  }
  TEST_CASE("the whole contract") { products.check_contract(); }
  TEST_CASE("mma-4096" * kata::benchmark) {
    products.measure({4096, 4096, 4096}, {.bar = 0.55, .goal = 0.72});
  }
}
