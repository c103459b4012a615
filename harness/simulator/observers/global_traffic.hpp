/// @file
/// Counts sectors and atomics in global memory, and follows them through the caches.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <set>
#include <tuple>
#include <unordered_map>

#include "simulator/machine/lazy_array.hpp"
#include "simulator/model/atomic_queues.hpp"
#include "simulator/model/caches.hpp"
#include "simulator/observers/site_traffic.hpp"

namespace kata::sim {

class GlobalTraffic {
 public:
  explicit GlobalTraffic(Caches& caches) : caches_(caches), queues_(caches.wave()) {}

  /// A load or store. An instruction that is told again, for another region, has the same number.
  Served count(const Access& access, std::uint64_t instruction, SiteTraffic& site);
  Served count_atomic(const Access& access, AtomicForm form, SiteTraffic& site);
  /// How the last atomic went, if it was a compare-and-swap.
  void count_swap(const Step& step, LaneMask changed) { queues_.swap(step, changed); }

  void end_block() { queues_.end_block(); }
  /// Fills in the launch's arrays and its queues of atomics, and completes the sites' counts.
  void finish(KernelCounts& kernel);

 private:
  struct Allocation {
    ArrayCounts array;
    std::uint64_t number = 0, first_line = 0;
    LazyArray<LineState> lines;
    std::uint64_t loaded_lines = 0, partial_sectors = 0;  ///< From L2, and to it.
    Counts* partial_stores = nullptr;  ///< Of the last site that wrote part of a sector.
    /// The first site with an atomic that compares, and the last one that loaded before it.
    SiteTraffic *comparing = nullptr, *looking = nullptr;
    AtomicForm comparison;
  };

  std::uint32_t lines_joining_last_store(const Access& access, const SectorCost& cost);
  static std::uint64_t lines_to_reclaim(const Allocation& allocation);
  void follow_look(const Access& access, Allocation& allocation, SiteTraffic& site);
  Allocation& allocation_of(const Region& region);
  /// Calls `visit` with each line of the request, and adds what that costs DRAM to the array too.
  template <class Visit>
  void for_lines(Allocation& allocation, const SectorCost& cost, Counts& counts, Visit visit);

  Caches& caches_;
  /// Its block, its warp, its first sector and their number.
  std::optional<std::tuple<std::uint64_t, std::uint32_t, std::uint64_t, std::uint32_t>> held_store_;
  AtomicQueues queues_;
  std::set<std::tuple<const SiteTraffic*, std::uint64_t, std::uint32_t>> looked_;  ///< Block, warp.
  std::deque<Allocation> allocations_;
  std::unordered_map<const Region*, Allocation*> by_region_;
};

}  // namespace kata::sim
