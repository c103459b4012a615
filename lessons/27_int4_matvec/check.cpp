#include "check/check.hpp"

#include <cfloat>
#include <cmath>

#include "exercise.hpp"

namespace {

using kata::Bfloat16;
using kata::Counts;

const auto check_product = [](int rows, int columns, kata::Values of_x = {}) {
  const auto packed = kata::random_input<unsigned>("packed", {rows, columns / word_weights});
  const auto scales = kata::random_input<Bfloat16>("scales", {rows, columns / group_size});
  const auto x = kata::random_input<Bfloat16>("x", {columns}, of_x);
  auto y = kata::poisoned_output<float>("y", {rows});
  kata::run([&] {
    int4_matvec(packed.data(), scales.data<__nv_bfloat16>(), x.data<__nv_bfloat16>(), y.data(),
                rows, columns);
  });

  // The codes and the offset of 8 may be summed separately, so both count towards the limit.
  kata::expect_close(y, [&](int row) -> kata::Expected {
    double sum = 0, magnitude = 0;
    for (int c = 0; c < columns; ++c) {
      const auto word = static_cast<unsigned>(packed.at(row, c / word_weights));
      const double code = word >> 4 * (c % word_weights) & 15;
      const double scaled = scales.at(row, c / group_size) * x.at(c);
      sum += (code - 8) * scaled;
      magnitude += (code + 8) * std::abs(scaled);
    }
    return {sum, kata::rounding_limit(FLT_EPSILON / 2, sum, magnitude, columns)};
  });
};

kata::Work work(int rows, int columns) {
  const double weights = 1.0 * rows * columns;
  return {.flops = 2 * weights, .bytes = weights / 2 + weights / group_size * sizeof(Bfloat16)};
}

bool fits(int rows, int columns) { return 1.0 * rows * columns / word_weights <= 1 << 30; }

const kata::Problem products{{{"rows", 1, 1 << 20}, {"columns", group_size, 1 << 16, group_size}},
                             check_product,
                             work,
                             fits};

}  // namespace

TEST_CASE("one group") { products.each({{1, 128}, {3, 128}}); }

TEST_CASE("several groups") { products.each({{1, 256}, {5, 384}, {37, 640}}); }

TEST_CASE("around a warp's reach") { products.each({{4, 896}, {8, 1024}, {9, 1152}}); }

TEST_CASE("small integers") { products.exactly({3, 8320}); }

TEST_CASE("x beyond the range of half") { products({3, 256}, kata::Values{1e6, 2e6}); }

TEST_CASE("large matrices" * kata::on_gpu) { products.each({{100'003, 384}, {301, 1 << 16}}); }

TEST_CASE("bytes" * kata::budget) {
  constexpr int rows = 64, columns = 8192;
  constexpr double packed_bytes = rows * columns / 2.0;
  const kata::Usage used = products.count({rows, columns});

  kata::expect_within({
      .what = "bytes stored for each byte of `packed`",
      .measured = used.total(&Counts::global_store_bytes) / packed_bytes,
      .at_most = 0.25,
      .help = "An unpacked weight is used once. Make it in a register, and never store it.",
  });
  kata::expect_within({
      .what = "sectors of `packed` loaded for each that it fills",
      .measured = used.total(&Counts::global_load_sectors, "packed") / (packed_bytes / 32),
      .at_most = 1.25,
      .help = "Load each word once, with neighbouring lanes on neighbouring parts of a row.",
      .attempt = kata::unlimited,
  });
  const kata::Figure requests = used.total(&Counts::global_load_requests, "packed");
  kata::expect_within({
      .what = "bytes of `packed` for each lane of a load",
      .measured = {packed_bytes / 32 / std::max(requests.value, 1.0), requests.worst},
      .at_least = 8,
      .help = "Load a uint2 or a uint4 at a time, so that more bytes are on their way at once.",
      .attempt = 0,
  });
  products.estimate("int4-matvec", {28'672, 8192}, used);
}

TEST_CASE("the whole contract") { products.check_contract(); }

TEST_CASE("int4-matvec" * kata::benchmark) {
  products.measure({28'672, 8192}, {.bar_ms = 0.054, .goal_ms = 0.044});
}
