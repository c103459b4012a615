/// @file
/// Counts sectors and atomics in global memory.
#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "simulator/observers/site_traffic.hpp"

namespace kata::sim {

class GlobalTraffic {
 public:
  /// A load or store. An instruction that is told again, for another region, has the same number.
  void count(const Access& access, std::uint64_t instruction, SiteTraffic& site);
  void count_atomic(const Access& access, bool is_floating, SiteTraffic& site);

  /// Fills in the launch's arrays and its busiest address.
  void finish(KernelCounts& kernel);

 private:
  struct Allocation {
    ArrayCounts array;
    std::uint64_t first_sector = 0;
    std::vector<std::uint32_t> last_loader;  ///< By sector: one more than the block, or zero.
    std::vector<bool> stored;                ///< By sector.
  };

  Allocation& allocation_of(const Region& region);

  std::vector<Allocation> allocations_;
  std::unordered_map<const Region*, std::size_t> allocation_index_;
  /// By address.
  std::unordered_map<std::uint64_t, std::uint64_t> float_atomics_, integer_atomics_;
};

}  // namespace kata::sim
