#include <doctest/doctest.h>

#include "simulator/machine/launch.hpp"
#include "simulator/model/estimate.hpp"
#include "simulator/model/extrapolate.hpp"

namespace kata::sim {
namespace {

const Card& h100() { return *find_card("h100"); }

KernelCounts launch_of(std::uint32_t blocks, const Counts& counts) {
  return {.name = "kernel", .grid = {blocks, 1, 1}, .block = {256, 1, 1}, .total = counts};
}

TEST_CASE("cards reach their makers' peaks") {
  const auto teraflops = [](const char* key) { return find_card(key)->peak_flops() / 1e12; };
  CHECK(teraflops("h100") == doctest::Approx(66.9).epsilon(0.005));
  CHECK(teraflops("a100") == doctest::Approx(19.5).epsilon(0.005));
  CHECK(teraflops("t4") == doctest::Approx(8.14).epsilon(0.005));
  CHECK(teraflops("rtx4090") == doctest::Approx(82.6).epsilon(0.005));
  CHECK(find_card("v100") == nullptr);
}

TEST_CASE("occupancy is set by whatever runs out first") {
  const auto expect = [](const BlockNeeds& block, std::uint32_t blocks, std::string_view limiter) {
    const Occupancy found = occupancy(h100(), block);
    CHECK(found.blocks == blocks);
    CHECK(found.limiter.compare(limiter) == 0);
  };
  expect({256, 32, 0}, 8, "warps");
  expect({32, 32, 0}, 32, "blocks");
  expect({256, 33, 0}, 6, "registers");  // Rounded up to 40.
  expect({1024, 65, 0}, 0, "registers");
  expect({128, 32, 57 * 1024}, 3, "shared memory");  // Four, but for the driver's share.
  expect({0, 32, 0}, 0, "warps");
  CHECK(occupancy(*find_card("rtx4090"), BlockNeeds{1024}).fraction == doctest::Approx(2.0 / 3));
}

TEST_CASE("the busiest resource limits a launch, and no estimate beats it") {
  const auto expect = [](const Counts& counts, std::string_view resource, double ms) {
    const Estimate found = estimate(h100(), launch_of(1056, counts));
    CHECK(found.limiter().resource.compare(resource) == 0);
    CHECK(found.limiter().seconds * 1e3 / ms == doctest::Approx(1).epsilon(0.01));
    CHECK(found.seconds >= found.limiter().seconds);
  };
  expect({.shared_load_wavefronts = 261'000'000}, "shared memory and L1 cache", 1);
  expect({.distinct_load_sectors = (1 << 30) / 32}, "DRAM bandwidth", 0.352);
  expect({.fp64_instructions = 522'000'000}, "arithmetic", 1);
  expect({}, "launch overhead", 0.003);
}

TEST_CASE("a small grid uses few multiprocessors") {
  const Counts counts{.issued_instructions = 1'000'000'000};
  const double one = estimate(h100(), launch_of(1, counts)).seconds;
  CHECK(one / estimate(h100(), launch_of(132, counts)).seconds ==
        doctest::Approx(132).epsilon(0.01));
}

TEST_CASE("extrapolation") {
  const CountedProblem larger{{launch_of(8, {.flops = 250, .distinct_load_sectors = 20})},
                              {200, 20}};
  CountedProblem smaller{{launch_of(8, {.flops = 150, .distinct_load_sectors = 10})}, {100, 10}};
  const Work full{2000, 40};

  SUBCASE("from two sizes keeps what does not grow") {
    const KernelCounts kernel = extrapolate(smaller, larger, full).at(0);
    CHECK(volume(kernel.grid) == 8);
    CHECK(kernel.total.flops == 2050);
    CHECK(kernel.total.distinct_load_sectors == 40);
  }
  SUBCASE("is in proportion if the smaller problem took other kernels") {
    smaller.launches[0].name = "other";
    const KernelCounts kernel = extrapolate(smaller, larger, full).at(0);
    CHECK(volume(kernel.grid) == 16);
    CHECK(kernel.total.flops == 2500);
    CHECK(kernel.total.distinct_load_sectors == 40);
  }
  SUBCASE("follows the bytes if there are no flops") {
    CHECK(extrapolate({}, {larger.launches, {0, 20}}, {0, 60}).at(0).total.flops == 750);
  }
}

}  // namespace
}  // namespace kata::sim
