#include "check/check.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

#include "exercise.hpp"

namespace {

using kata::Counts;

using Lengths = std::function<int(int row)>;

/// Half the rows have 6 entries or fewer, and a very few have thousands. The mean is about 18.
int power_law(int) { return std::min(4 / std::pow(1 - kata::uniform(0, 1), 0.8), 65'536.0); }

/// From 0 to 6 entries, except in the first row, so that no matrix is empty.
int short_rows(int row) { return row == 0 ? 1 : static_cast<int>(kata::uniform(0, 7)); }

const auto check_product = [](int rows, const Lengths& length = short_rows) {
  std::vector<int> first(rows + 1);
  for (int row = 0; row < rows; ++row) first[row + 1] = first[row] + length(row);
  const int entries = first[rows];

  // As one row, so that a benchmark does not rotate it.
  const auto starts =
      kata::input<int>("starts", {1, rows + 1}, [&](int, int i) { return first[i]; });
  const auto columns = kata::random_input<int>("columns", {entries}, {0, rows - 1.0});
  const auto values = kata::random_input<float>("values", {entries});
  const auto x = kata::random_input<float>("x", {rows});
  auto y = kata::poisoned_output<float>("y", {rows});
  const SparseMatrix a{starts.data(), columns.data(), values.data(), rows, entries};
  kata::run(kata::sizes({{"entries", entries}}), [&] { sparse_matvec(a, x.data(), y.data()); });

  kata::expect_close(y, [&](int row) {
    kata::Sum<float> sum;
    for (int i = first[row]; i < first[row + 1]; ++i)
      sum.add(values.at(i) * x.at(static_cast<int>(columns.at(i))));
    return sum;
  });
};
// Of the benchmark's matrix.
const auto work = [](int rows) {
  constexpr double mean_length = 18;
  return kata::Work{.flops = 2 * mean_length * rows, .bytes = (8 * mean_length + 12) * rows};
};
const kata::Problem products{{{"rows", 1, 1 << 22}}, check_product, work};

Lengths all(int length) {
  return [=](int) { return length; };
}

Lengths with_long_row(int long_row, int length, const Lengths& others) {
  return [=](int row) { return row == long_row ? length : others(row); };
}

}  // namespace

TEST_CASE("a few rows") { products.each({1, 2, 3, 7}); }
TEST_CASE("rows around a warp's length") {
  for (const int length : {1, 31, 32, 33}) products(9, all(length));
}
TEST_CASE("around a block") { products.each({255, 256, 257, 1025}); }
TEST_CASE("empty rows at both ends") { products(700, with_long_row(400, 2048, all(0))); }
TEST_CASE("a long row, first and last") {
  for (const int row : {0, 99}) products.exactly(100, with_long_row(row, 5003, short_rows));
}
TEST_CASE("rows of all lengths") { products.exactly(1500, power_law); }
TEST_CASE("a million rows" * kata::on_gpu) { products.exactly(1'000'003, power_law); }

TEST_CASE("equal shares" * kata::budget) {
  constexpr int rows = 8192, longest = 20'000;
  constexpr double entry_bytes = 12;  // A value, a column, and an element of x.
  const kata::Usage used = products.count(rows, with_long_row(rows / 3, longest, short_rows));
  const kata::Figure entries = used.total(&Counts::global_load_bytes, "values") / sizeof(float);
  const double requests = std::max(used.total(&Counts::global_load_requests, "values").value, 1.0);
  const kata::Figure busiest = used.busiest_thread_load_bytes() / entry_bytes;
  kata::expect_kernel_flops(used, longest);

  kata::show_bars("The lanes of a warp that loads values",
                  {{"at work", entries.value / requests},
                   {"idle", std::max(32 - entries.value / requests, 0.0)}});
  const double loaded = used.total(&Counts::global_load_bytes).value / entry_bytes;
  kata::show_bars("Entries' worth of loads",
                  {{"the busiest thread", busiest.value},
                   {"the average thread", loaded / (32 * used.warps().value)}});
  kata::expect_within({
      .what = "entries' worth of loads by the busiest thread",
      .measured = busiest,
      .at_most = 256,
      .help = "A launch lasts until its last thread is done. Let many warps share a long row.",
      .attempt = longest / 8,
  });
  kata::expect_within({
      .what = "lanes at work in a load of `values`",
      .measured = entries / requests,
      .at_least = 8,
      .help = "A short row cannot keep a warp busy. Let one warp take entries of several rows.",
      .attempt = 0,
  });
}

TEST_CASE("the whole contract") { products.check_contract(); }

// The bar is the time that cusparseSpMV takes.
TEST_CASE("sparse" * kata::benchmark) {
  products.measure(1 << 22, {.bar_ms = 0.676, .goal_ms = 0.563}, power_law);
}
