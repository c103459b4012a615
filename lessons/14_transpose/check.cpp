#include "check/check.hpp"

#include <algorithm>

#include "exercise.hpp"

KATA_BASELINE void cublas_transpose(cublasContext* handle, const float* in, float* out, int rows,
                                    int cols);
KATA_BASELINE void plain_copy(const float* in, float* out, std::size_t count);

namespace {

using kata::Counts;

constexpr kata::Shape timed_shape{8192, 8192};

double bytes(kata::Shape shape) { return 2.0 * shape.size() * sizeof(float); }

struct Problem {
  kata::Shape shape;
  kata::Values values = kata::signed_values;
  const kata::Array<float> in = kata::random_input<float>("in", shape, values);
  kata::Array<float> out = kata::poisoned_output<float>("out", {shape.cols, shape.rows});

  std::string label() const { return kata::sizes({{"rows", shape.rows}, {"cols", shape.cols}}); }

  kata::Call call() {
    return [this] { transpose(in.data(), out.data(), shape.rows, shape.cols); };
  }

  void expect_transposed(kata::Sampled sampled = {}) const {
    kata::expect_equal(
        out, [this](int row, int col) { return in.at(col, row); }, sampled);
  }
};

void check_shapes(std::initializer_list<kata::Shape> shapes, kata::Values values = {}) {
  for (const kata::Shape shape : shapes) {
    Problem problem{shape, values};
    kata::run(problem.label(), problem.call());
    problem.expect_transposed();
  }
}

/// The most by which any launch's shared memory exceeds a whole number of 16 x 16 tiles.
double padding_bytes(const kata::Usage& used) {
  constexpr std::uint32_t smallest_tile = sizeof(float[16][16]);
  std::uint32_t most = 0;
  for (const auto& launch : used.activity.launches)
    most = std::max(most, launch.counts.shared_bytes % smallest_tile);
  return most;
}

}  // namespace

TEST_CASE("small integers") { check_shapes({{1, 1}, {4, 4}, {3, 5}}, kata::small_integers); }

TEST_CASE("one row or column") { check_shapes({{1, 70}, {70, 1}}); }

TEST_CASE("ragged edges") { check_shapes({{31, 33}, {32, 32}, {33, 31}, {63, 65}, {65, 64}}); }

TEST_CASE("many tiles") { check_shapes({{128, 128}, {132, 200}, {260, 131}}); }

TEST_CASE("large matrices" * kata::on_gpu) { check_shapes({{3001, 2052}, {32'768, 33}}); }

// From two sizes, which tells a fixed grid from one that grows.
TEST_CASE("estimated speed" * kata::estimated) {
  const auto count = [](kata::Shape shape) {
    Problem problem{shape};
    return kata::Counted{kata::count(problem.label(), problem.call()), {.bytes = bytes(shape)}};
  };
  const kata::Counted smaller = count({128, 128});
  kata::estimate("transpose", smaller, count({256, 256}), {.bytes = bytes(timed_shape)});
}

TEST_CASE("coalesced both ways" * kata::budget) {
  Problem problem{{256, 384}};
  const kata::Usage used = kata::count(problem.label(), problem.call());
  problem.expect_transposed();

  kata::expect_within({
      .what = "sectors loaded for each sector needed",
      .measured = used.ratio(&Counts::global_load_sectors, &Counts::ideal_global_load_sectors),
      .at_most = 1.25,
      .help = "A warp should read along a row of `in`.",
  });
  kata::expect_within({
      .what = "sectors stored for each sector needed",
      .measured = used.ratio(&Counts::global_store_sectors, &Counts::ideal_global_store_sectors),
      .at_most = 1.25,
      .help = "A warp should write along a row of `out`. Turn the data round in shared memory.",
  });
  kata::expect_within({
      .what = "shared wavefronts for each one needed",
      .measured = used.ratio(
          [](const Counts& c) { return c.shared_load_wavefronts + c.shared_store_wavefronts; },
          [](const Counts& c) {
            return c.ideal_shared_load_wavefronts + c.ideal_shared_store_wavefronts;
          }),
      .at_most = 1.25,
      .help = "Cells of one column share a bank. Order each row so that a column covers all 32.",
      .attempt = kata::unlimited,
  });
  // A few variables may sit beside the tile. The least padding, that of [16][17], is 64 bytes.
  kata::expect_within({
      .what = "bytes of padding in shared memory",
      .measured = {padding_bytes(used)},
      .at_most = 32,
      .help = "Padding is a sound cure, but this lesson practises the other. Make the tile exactly "
              "square, and keep element (r, c) at place c ^ r of its row. What is counted here is "
              "the block's shared memory beyond a whole number of KiB.",
      .attempt = kata::unlimited,
  });
}

TEST_CASE("transpose" * kata::benchmark) {
  Problem problem{timed_shape};
  const auto with_cublas = [&] {
    cublas_transpose(kata::cublas_handle(), problem.in.data(), problem.out.data(), timed_shape.rows,
                     timed_shape.cols);
  };
  kata::measure({.bytes = bytes(timed_shape),
                 .baseline = {"cublasSgeam", with_cublas},
                 .bar = 0.99,
                 .goal = 1.04},
                problem.call());
  problem.expect_transposed({.elements = 1 << 20});
}

TEST_CASE("transpose-against-copy" * kata::benchmark) {
  Problem problem{timed_shape};
  const auto copy = [&] { plain_copy(problem.in.data(), problem.out.data(), timed_shape.size()); };
  kata::measure({.bytes = bytes(timed_shape), .baseline = {"cudaMemcpy", copy}}, problem.call());
  problem.expect_transposed({.elements = 1 << 20});
}
