#include <doctest/doctest.h>

#include "simulator/machine/launch.hpp"
#include "simulator/model/atomic_queues.hpp"
#include "simulator/model/balance.hpp"
#include "simulator/model/estimate.hpp"
#include "simulator/model/extrapolate.hpp"
#include "simulator/model/occupancy.hpp"
#include "simulator/model/sampled.hpp"
#include "simulator/model/spills.hpp"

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
    Estimate found = estimate(h100(), launch_of(1056, counts));
    CHECK(name_of(found.limiter()).compare(resource) == 0);
    CHECK(found[found.limiter()] * 1e3 / ms == doctest::Approx(1).epsilon(0.01));
    CHECK(found.seconds >= found[found.limiter()]);
  };
  expect({.shared_load_wavefronts = 261'000'000}, "shared memory and L1 cache", 1);
  expect({.dram_store_sectors = (1 << 30) / 32}, "DRAM bandwidth", 0.348);
  expect({.fp64_instructions = 522'000'000}, "arithmetic", 1);
  expect({}, "launch overhead", 0.00186);
}

TEST_CASE("a small grid uses few multiprocessors") {
  const Counts counts{.issued_instructions = 1'000'000'000};
  const double one = estimate(h100(), launch_of(1, counts)).seconds;
  CHECK(one / estimate(h100(), launch_of(132, counts)).seconds ==
        doctest::Approx(132).epsilon(0.01));
}

TEST_CASE("atomics that come last in a single wave add to the time of the rest") {
  KernelCounts launch = launch_of(1056, {.shared_load_wavefronts = 261'000'000});
  launch.busiest_atomic_queue = 1e-3 * h100().clock_hz;
  CHECK(estimate(h100(), launch).seconds < 1.2e-3);
  launch.times.share_before_atomics = 1;
  CHECK(estimate(h100(), launch).seconds * 1e3 == doctest::Approx(2).epsilon(0.01));
}

TEST_CASE("a long block that starts last stretches the launch") {
  const auto stretch = [](int long_one) {
    Balance balance(2, 1);
    for (int block = 0; block < 6; ++block) balance.add(block == long_one ? 7 : 1, 0, {});
    return balance.path_stretch();
  };
  CHECK(stretch(-1) == 1);
  CHECK(stretch(0) == doctest::Approx(7.0 / 6));
  CHECK(stretch(5) == doctest::Approx(9.0 / 6));
}

TEST_CASE("five warps keep one scheduler twice as busy as the others") {
  Balance balance(1, 1);
  balance.add(1, 1, std::vector<double>(5, 100));
  CHECK(balance.scheduler_stretch() == doctest::Approx(2 / 1.25));
}

TEST_CASE("queues of atomics overlap only if their blocks run together") {
  const auto steps = [](std::uint64_t wave) {
    AtomicQueues queues(wave);
    Counts counts;
    for (std::uint64_t block = 0; block < 8; ++block) {
      queues.add({.lanes = 1, .size = 4, .addresses = {1024 * block}}, 0, {}, counts);
      queues.end_block();
    }
    KernelCounts kernel;
    queues.finish(kernel);
    return kernel.busiest_atomic_queue / measured::atomic_step;
  };
  CHECK(steps(8) == doctest::Approx(1));
  CHECK(steps(1) == doctest::Approx(4));
}

TEST_CASE("the spread of a sample stands for the grid, and its first blocks for themselves") {
  GridWork work;
  for (int block = 0; block < 10; ++block) work.add_block(block, 1);
  CHECK(work.of_all(100) == 100);
  work.add_block(50, 4);
  work.add_block(80, 6);
  CHECK(work.of_all(100) == 10 + 90 * 5);
}

TEST_CASE("spills reach DRAM only if the frames of all resident threads outgrow L2") {
  const auto with_frame = [](std::uint32_t bytes) {
    Counts line{.issued_instructions = 1000};
    add_spills(line, launch_of(1056, {}), {40, 80, bytes}, 100);
    return line;
  };
  CHECK(with_frame(40).local_wavefronts == 100 + 200);
  CHECK(with_frame(40).dram_store_sectors + with_frame(40).block_load_sectors == 0);
  CHECK(with_frame(400).dram_store_sectors == 4 * 100);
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
  SUBCASE("lets results that are stored once follow the data") {
    const auto stored = [&](std::uint64_t times) {
      const KernelCounts launch = launch_of(8, {.global_store_bytes = 320 * times,
                                                .distinct_store_sectors = 10,
                                                .l2_store_sectors = 10 * times});
      return extrapolate({}, {{launch}, larger.work}, full).at(0).total.l2_store_sectors;
    };
    CHECK(stored(1) == 20);
    CHECK(stored(2) == 200);
  }
  SUBCASE("shares the work among the steps") {
    const Work in_steps{.flops = 2000, .bytes = 40, .steps = 2};
    CHECK(extrapolate({}, larger, in_steps).at(0).total.flops == 1250);
  }
  SUBCASE("follows the bytes if there are no flops") {
    CHECK(extrapolate({}, {larger.launches, {0, 20}}, {0, 60}).at(0).total.flops == 750);
  }
}

}  // namespace
}  // namespace kata::sim
