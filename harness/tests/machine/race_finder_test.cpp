// The race finder against vector clocks that forget nothing, on seeded random histories.

#include "simulator/observers/race/race_finder.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <random>
#include <vector>

#include "simulator/machine/call_tree.hpp"

namespace kata::sim {
namespace {

constexpr int warps = 3, threads_in_block = warps * warp_size, threads = 2 * threads_in_block;

/// Remembers every access, and compares each with all that came before.
class BruteForce {
 public:
  BruteForce() {
    for (int thread = 0; thread < threads; ++thread) clocks_[thread][thread] = 1;
  }

  void meet(const std::vector<int>& members) {
    Clocks common{};
    for (const int member : members)
      std::ranges::transform(common, clocks_[member], common.begin(), std::ranges::max);
    for (const int member : members) ++(clocks_[member] = common)[member];
  }

  bool races(int thread, std::uint64_t first, std::uint64_t end, bool writes) {
    const bool found = std::ranges::any_of(past_, [&](const Past& past) {
      return (writes || past.writes) && past.first < end && first < past.end &&
             past.time > clocks_[thread][past.thread];
    });
    past_.push_back({thread, clocks_[thread][thread], first, end, writes});
    return found;
  }

 private:
  using Clocks = std::array<std::uint8_t, threads>;
  struct Past {
    int thread, time;
    std::uint64_t first, end;
    bool writes;
  };
  std::array<Clocks, threads> clocks_{};
  std::vector<Past> past_;
};

class History {
 public:
  History(unsigned seed, Distance orders) : random_(seed), orders_(orders), blocks_(1 + seed % 2) {
    KernelInfo kernel;
    kernel.conduct.orders = orders;
    finder_.begin_launch({.kernel = &kernel}, CallTree());
  }

  /// Takes one step. Returns whether it made a race, and whether the finder said so.
  std::pair<bool, bool> advance() {
    const Step step{Site(below(4)), below(blocks_), below(warps), all_lanes};
    const unsigned choice = below(16);
    if (choice < 9) {
      const bool races = access(step, choice == 0 ? AccessKind::store : AccessKind::load);
      return {races, found_};
    }
    if (choice < 11)
      block_barrier(step);
    else if (choice < 13 || orders_ < Distance::warps)
      warp_barrier(step);
    else
      named_barrier(step);
    return {false, found_};
  }

 private:
  unsigned below(unsigned limit) { return random_() % limit; }

  static void add_threads(const Step& step, std::vector<int>& to) {
    for (const int lane : Lanes(step.lanes))
      to.push_back(int(step.block * threads_in_block + step.warp * std::size_t{warp_size}) + lane);
  }

  bool access(Step step, AccessKind kind) {
    const unsigned count = 1 + below(3), lane = below(3);
    const auto size = static_cast<std::uint8_t>(1 << below(4));
    const bool is_broadcast = kind == AccessKind::load && below(2) == 0;
    step.lanes = ((1U << count) - 1) << lane;
    const Access access{.step = step,
                        .region = &region_,
                        .first = std::uint64_t{size} * below(4),
                        .reach = is_broadcast ? size : size * count,
                        .size = size,
                        .stride = is_broadcast ? std::uint8_t{0} : size,
                        .alignment = size,
                        .kind = kind};
    finder_.on_access(access);
    std::vector<int> members;
    add_threads(step, members);
    bool races = false;
    for (const int thread : members) {
      const std::uint64_t offset = access.offset(thread % warp_size);
      races |= truth_.races(thread, offset, offset + size, access.writes());
    }
    return races;
  }

  void block_barrier(Step step) {
    std::vector<int> members;
    for (step.warp = 0; step.warp < warps; ++step.warp) add_threads(step, members);
    finder_.on_barrier(step.block);
    truth_.meet(members);
  }

  void warp_barrier(Step step) {
    if (orders_ >= Distance::lanes) step.lanes = 1 + below(31);
    std::vector<int> members;
    add_threads(step, members);
    finder_.on_warp_barrier(step);
    truth_.meet(members);
  }

  void named_barrier(const Step& step) {
    Step other = step;
    other.warp = (step.warp + 1) % warps;
    std::vector<int> members;
    ++key_;
    for (const Step& member : {step, other}) finder_.on_arrive(member, key_);
    for (const Step& member : {step, other}) {
      finder_.on_depart(member, key_);
      add_threads(member, members);
    }
    truth_.meet(members);
  }

  std::mt19937 random_;
  Distance orders_;
  unsigned blocks_;
  Region region_{.size = 64};
  std::uint64_t key_ = 0;
  bool found_ = false;
  RaceFinder finder_{false, [this](const Race&) { found_ = true; }};
  BruteForce truth_;
};

TEST_CASE("the first race is found when it happens, and none before") {
  for (const Distance orders : {Distance::none, Distance::lanes, Distance::warps}) {
    int racy = 0;
    for (unsigned seed = 0; seed < 1000; ++seed) {
      History history(seed, orders);
      for (int step = 0; step < 100; ++step) {
        const auto [races, found] = history.advance();
        INFO("orders ", int(orders), ", seed ", seed, ", step ", step);
        REQUIRE(found == races);
        racy += races;
        if (races) break;
      }
    }
    CHECK(racy > 500);
  }
}

}  // namespace
}  // namespace kata::sim
