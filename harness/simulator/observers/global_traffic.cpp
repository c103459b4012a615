#include "simulator/observers/global_traffic.hpp"

#include <algorithm>

namespace kata::sim {

void GlobalTraffic::count(const Access& access, std::uint64_t instruction, SiteTraffic& site) {
  Allocation& allocation = allocation_of(*access.region);
  const SectorCost cost = sector_cost(request_of(access, access.region->address));
  const bool is_load = access.kind == AccessKind::load;

  std::uint32_t new_to_launch = 0, new_to_block = 0;
  for (const std::uint64_t sector : cost.touched()) {
    const std::size_t index = sector - allocation.first_sector;
    if (is_load) {
      const std::uint32_t loader = access.step.block + 1;
      const std::uint32_t last_loader = std::exchange(allocation.last_loader[index], loader);
      new_to_launch += last_loader == 0;
      new_to_block += last_loader != loader;
    } else {
      new_to_launch += !allocation.stored[index];
      allocation.stored[index] = true;
    }
  }

  const auto add = [&](Counts& counts, bool new_request) {
    counts.global_wavefronts += cost.wavefronts;
    if (is_load) {
      counts.global_load_requests += new_request;
      counts.global_load_sectors += cost.sectors;
      counts.ideal_global_load_sectors += cost.ideal;
      counts.global_load_bytes += bytes_of(access);
      counts.block_load_sectors += new_to_block;
      counts.distinct_load_sectors += new_to_launch;
      if (access.phase == Phase::started) counts.async_copy_bytes += bytes_of(access);
    } else {
      counts.global_store_requests += new_request;
      counts.global_store_sectors += cost.sectors;
      counts.ideal_global_store_sectors += cost.ideal;
      counts.global_store_bytes += bytes_of(access);
      counts.distinct_store_sectors += new_to_launch;
    }
  };
  add(site.counts, std::exchange(site.last_global_instruction, instruction) != instruction);
  add(allocation.array.counts, true);
  if (is_load && access.phase == Phase::immediate) {
    site.counts.l2_waits += new_to_block > 0;
    site.counts.dram_waits += new_to_launch > 0;
  }

  const std::pair badness(cost.sectors - cost.ideal, std::popcount(access.step.lanes));
  if (badness > site.worst_global) {
    site.worst_global = badness;
    keep_worst(site.samples, sample_of(access, request_of(access, 0), cost.sectors, cost.ideal));
  }
}

void GlobalTraffic::count_atomic(const Access& access, bool is_floating, SiteTraffic& site) {
  const int threads = std::popcount(access.step.lanes);
  site.counts.global_atomics += threads;
  allocation_of(*access.region).array.counts.global_atomics += threads;

  const int leader = first_lane(access.step.lanes);
  bool joined = !is_floating;
  for (const int lane : Lanes(access.step.lanes))
    joined &= access.offset(lane) == access.offset(leader);
  auto& queues = is_floating ? float_atomics_ : integer_atomics_;
  for (const int lane : Lanes(joined ? lane_bit(leader) : access.step.lanes))
    ++queues[access.region->address + access.offset(lane)];
}

void GlobalTraffic::finish(KernelCounts& kernel) {
  for (Allocation& allocation : allocations_) kernel.arrays.push_back(std::move(allocation.array));
  const auto longest = [](const auto& queues) {
    std::uint64_t most = 0;
    for (const auto& [address, length] : queues) most = std::max(most, length);
    return most;
  };
  kernel.busiest_address_float_atomics = longest(float_atomics_);
  kernel.busiest_address_integer_atomics = longest(integer_atomics_);
}

GlobalTraffic::Allocation& GlobalTraffic::allocation_of(const Region& region) {
  const auto [entry, is_new] = allocation_index_.try_emplace(&region, allocations_.size());
  if (is_new) {
    const std::size_t sectors = region.size / sector_bytes + 2;  // Either end may be partial.
    allocations_.push_back({.array = {.name = region.name},
                            .first_sector = region.address / sector_bytes,
                            .last_loader = std::vector<std::uint32_t>(sectors),
                            .stored = std::vector<bool>(sectors)});
  }
  return allocations_[entry->second];
}

}  // namespace kata::sim
