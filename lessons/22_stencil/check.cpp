#include "check/check.hpp"

#include <limits>
#include <utility>
#include <vector>

#include "exercise.hpp"

KATA_BASELINE void copy_cells(const float* in, float* out, std::size_t cells);

namespace {

/// Cell (z, y, x) after one step, where u(z, y, x) gives the cells before it.
double stepped(Box box, const auto& u, int z, int y, int x) {
  if (z == 0 || y == 0 || x == 0 || z == box.planes - 1 || y == box.rows - 1 || x == box.cols - 1)
    return u(z, y, x);
  const double around = u(z - 1, y, x) + u(z + 1, y, x) + u(z, y - 1, x) + u(z, y + 1, x) +
                        u(z, y, x - 1) + u(z, y, x + 1);
  return u(z, y, x) + rate * (around - 6 * u(z, y, x));
}

/// The temperatures after some steps. Before the first, it keeps no copy.
class History {
 public:
  History(const kata::Array<float>& start, Box box, int steps) : start_(start), box_(box) {
    for (int step = 0; step < steps; ++step) {
      std::vector<double> next;
      for (int z = 0; z < box.planes; ++z)
        for (int y = 0; y < box.rows; ++y)
          for (int x = 0; x < box.cols; ++x) next.push_back(stepped(box, *this, z, y, x));
      cells_ = std::move(next);
    }
  }

  double operator()(int z, int y, int x) const {
    const int row = z * box_.rows + y;
    return cells_.empty() ? start_.at(row, x) : cells_[row * box_.cols + x];
  }

 private:
  const kata::Array<float>& start_;
  Box box_;
  std::vector<double> cells_;
};

/// For temperatures from -1 to 1. A step averages, so it adds its own error and magnifies none.
void check_from(const kata::Array<float>& in, Box box, int steps, const char* picture = nullptr) {
  auto out = kata::poisoned_output<float>("out", in.extents());
  auto spare = kata::poisoned_output<float>("spare", in.extents());
  const std::size_t cells = in.extents().shape().size();
  kata::run(kata::sizes({{"steps", steps}}),
            [&] { diffuse(in.data(), out.data(), spare.data(), box, steps); },
            {"cudaMemcpy", [&] { copy_cells(in.data(), out.data(), cells); }});
  if (picture != nullptr)
    kata::show_image(picture, {box.rows, box.cols},
                     [&](int y, int x) { return out.got(box.planes / 2, y, x); });

  const History before(in, box, steps - 1);
  const double limit =
      steps * kata::rounding_limit(std::numeric_limits<float>::epsilon() / 2, 1, 1, 7);
  kata::expect_close(out, [&](int z, int y, int x) {
    return kata::Expected{stepped(box, before, z, y, x), limit};
  });
}

const auto check_box = [](int planes, int rows, int cols, int steps = 1) {
  check_from(kata::random_input<float>("in", {planes, rows, cols}), {planes, rows, cols}, steps);
};

/// Of one step.
kata::Work work(int planes, int rows, int cols) {
  const double cells = 1.0 * planes * rows * cols;
  return {.flops = 8 * cells, .bytes = 2 * sizeof(float) * cells};
}

const kata::Problem boxes{
    {{"planes", 1, 1024}, {"rows", 1, 1024}, {"cols", 1, 1024}}, check_box, work};

}  // namespace

TEST_CASE("nothing but faces") { boxes.each({{1, 1, 1}, {2, 5, 4}, {5, 1, 7}, {4, 3, 2}}, 2); }

TEST_CASE("a small box") {
  for (const int steps : {1, 2, 3, 4}) boxes({5, 6, 7}, steps);
}

TEST_CASE("ragged edges") {
  boxes.each({{4, 9, 33}, {3, 17, 31}, {34, 8, 32}, {67, 5, 4}, {4, 35, 132}}, 2);
}

// Three steps of these take no more than 12 bits.
TEST_CASE("small integers") { boxes.exactly({10, 18, 66}, 3); }

TEST_CASE("a hot ring and a cold bar") {
  constexpr Box box{7, 32, 48};
  const auto in = kata::input<float>("in", {box.planes, box.rows, box.cols}, [](int, int y, int x) {
    const int squared = (x - 18) * (x - 18) + (y - 16) * (y - 16);
    return squared > 50 && squared < 120 ? 1 : x > 35 && x < 41 && y > 4 && y < 27 ? -1 : 0;
  });
  check_from(in, box, 8, "The middle plane, after 8 steps");
}

TEST_CASE("large boxes" * kata::on_gpu) { boxes.each({{130, 203, 260}, {70, 300, 257}}, 3); }

TEST_CASE("each cell once" * kata::budget) {
  constexpr int steps = 2;
  const kata::Usage used = boxes.count({32, 32, 128}, steps);
  const double bytes = used.work.bytes / 2;
  kata::expect_kernel_flops(used, used.work.flops / 2);
  kata::expect_within({
      .what = "loads of each cell in a step",
      .measured = used.total(&kata::Counts::global_load_bytes) / (steps * bytes),
      .at_most = 2.5,
      .help = "Seven threads want each cell. Keep a plane in shared memory, and the cells behind "
              "and ahead in registers.",
      .attempt = 5,
  });
  kata::expect_work_shared(used, steps * bytes);
}

TEST_CASE("the whole contract") { boxes.check_contract(); }

TEST_CASE("stencil" * kata::benchmark) {
  boxes.measure({512, 512, 512}, {.bar = 0.80, .goal = 0.95});
}
