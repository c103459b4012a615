#include "simulator/observers/global_traffic.hpp"

#include <algorithm>
#include <cmath>

#include "simulator/model/measured.hpp"

namespace kata::sim {
namespace {

/// Marks the sectors, and returns how many were not marked before.
int newly_marked(std::uint8_t& marks, std::uint32_t sectors) {
  return std::popcount(sectors & ~std::uint32_t{std::exchange(marks, marks | sectors)});
}

/// A sector that is never written whole has to be read from DRAM before it goes back there.
Counts reads_to_complete(const Counts& array) {
  if (array.dram_store_sectors <= array.dram_load_sectors) return {};
  const double written =
      double(array.global_store_bytes) / sector_bytes /
      double(std::max(array.distinct_store_sectors, array.dram_store_sectors / 2));
  const double share = std::clamp(2 * (1 - written), 0.0, 1.0) *
                       (1 - double(array.dram_load_sectors) / double(array.dram_store_sectors));
  return {.dram_load_sectors = std::uint64_t(share * double(array.dram_store_sectors)),
          .dram_scattered_lines = std::uint64_t(share * double(array.dram_scattered_lines) / 2)};
}

}  // namespace

template <class Visit>
void GlobalTraffic::for_lines(Allocation& allocation, const SectorCost& cost, Counts& counts,
                              Visit visit) {
  const std::uint64_t loads = counts.dram_load_sectors, stores = counts.dram_store_sectors,
                      scattered = counts.dram_scattered_lines;
  for (std::uint32_t i = 0; i < cost.sectors;) {
    LineRequest line{cost.numbers[i] / sectors_per_line};
    for (; i < cost.sectors && cost.numbers[i] / sectors_per_line == line.number; ++i)
      line.sectors |= 1 << cost.numbers[i] % sectors_per_line;
    line.state = &allocation.lines[line.number - allocation.first_line];
    visit(line);
  }
  allocation.array.counts.dram_load_sectors += counts.dram_load_sectors - loads;
  allocation.array.counts.dram_store_sectors += counts.dram_store_sectors - stores;
  allocation.array.counts.dram_scattered_lines += counts.dram_scattered_lines - scattered;
}

/// L1 holds a small store back for a moment, and the next fields of the same records join it.
std::uint32_t GlobalTraffic::lines_joining_last_store(const Access& access,
                                                      const SectorCost& cost) {
  const bool is_small =
      access.kind != AccessKind::load && cost.sectors <= measured::joined_store_sectors;
  const auto own = std::tuple(access.step.block, access.step.warp, cost.numbers[0], cost.sectors);
  const bool joins = is_small && held_store_ == own;
  held_store_ = is_small ? std::optional(own) : std::nullopt;
  return joins ? measured::joined_store_lines : 0;
}

/// A thread may look at a maximum, and raise it only if it must. Here it sees what earlier warps
/// have done. On a card, most of the first wave looks before any of that has arrived.
void GlobalTraffic::follow_look(const Access& access, Allocation& allocation, SiteTraffic& site) {
  if (allocation.comparing == nullptr)
    allocation.looking = &site;
  else if (&site == allocation.looking &&
           double(access.step.block) < measured::early_lookers * double(caches_.wave()) &&
           looked_.emplace(&site, access.step.block, access.step.warp).second)
    queues_.add_skipped(request_of(access, 0), allocation.number, allocation.comparison,
                        allocation.comparing->counts);
}

Served GlobalTraffic::count(const Access& access, std::uint64_t instruction, SiteTraffic& site) {
  Allocation& allocation = allocation_of(*access.region);
  const Request request = request_of(access, access.region->address);
  SectorCost cost = sector_cost(request);
  if (site.fragment_chunks > 0)
    cost.wavefronts = fragment_wavefronts(request, site.fragment_chunks);
  const bool is_load = access.kind == AccessKind::load;
  cost.wavefronts += !is_load;  // A store's addresses take a pass of their own.
  const bool skips_l1 = site.skips_l1 || access.ordering.signals();

  if (is_load) follow_look(access, allocation, site);
  const std::uint32_t joined_lines = lines_joining_last_store(access, cost);
  Counts of_joined;
  std::uint32_t lines = 0;

  Served served{.passes = cost.wavefronts};
  std::uint32_t new_to_launch = 0;
  const std::uint64_t fetched = site.counts.block_load_sectors, asked = site.counts.l2_load_lines;
  caches_.begin_request(access.step);
  for_lines(allocation, cost, site.counts, [&](const LineRequest& line) {
    new_to_launch += newly_marked(is_load ? line.state->loaded : line.state->stored, line.sectors);
    if (!is_load) return caches_.store(line, ++lines <= joined_lines ? of_joined : site.counts);
    served.add(skips_l1 ? caches_.load_past_l1(line, site.counts)
                        : caches_.load(line, site.counts));
  });
  allocation.array.counts.block_load_sectors += site.counts.block_load_sectors - fetched;
  allocation.loaded_lines += site.counts.l2_load_lines - asked;
  if (access.region->kind == Region::Kind::pinned)
    site.counts.host_sectors += is_load ? site.counts.block_load_sectors - fetched : cost.sectors;
  if (!is_load && cost.partial > 0) {
    site.counts.l2_partial_sectors +=
        cost.partial - std::min<std::uint64_t>(cost.partial, of_joined.l2_store_sectors);
    allocation.partial_stores = &site.counts;
    allocation.partial_sectors += cost.partial;
  }

  const auto add = [&](Counts& counts, bool new_request) {
    counts.global_wavefronts += cost.wavefronts;
    if (is_load) {
      counts.global_load_requests += new_request;
      counts.global_load_sectors += cost.sectors;
      counts.ideal_global_load_sectors += cost.ideal;
      counts.global_load_bytes += bytes_of(access);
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

  const std::pair badness(cost.sectors - cost.ideal, std::popcount(access.step.lanes));
  if (badness > site.worst_global) {
    site.worst_global = badness;
    keep_worst(site.samples, sample_of(access, request_of(access, 0), cost.sectors, cost.ideal));
  }
  return served;
}

Served GlobalTraffic::count_atomic(const Access& access, AtomicForm form, SiteTraffic& site) {
  Allocation& allocation = allocation_of(*access.region);
  const int threads = std::popcount(access.step.lanes);
  site.counts.global_atomics += threads;
  allocation.array.counts.global_atomics += threads;

  const Request request = request_of(access, access.region->address);
  const SectorCost cost = sector_cost(request);
  Served served{.passes = cost.wavefronts};
  site.counts.global_wavefronts += cost.wavefronts;
  caches_.begin_request(access.step);
  for_lines(allocation, cost, site.counts,
            [&](const LineRequest& line) { served.add(caches_.update(line, site.counts)); });
  queues_.add(request_of(access, 0), allocation.number, form, site.counts);
  if (form.compares && allocation.comparing == nullptr) {
    allocation.comparing = &site;
    allocation.comparison = form;
  }
  return served;
}

/// The half of L2 that loaded a line keeps a copy, which a store to part of a sector must take
/// back. The sectors that one request loaded share that cost.
std::uint64_t GlobalTraffic::lines_to_reclaim(const Allocation& allocation) {
  const Counts& counts = allocation.array.counts;
  const double lines = double(allocation.loaded_lines),
               partial = double(allocation.partial_sectors);
  const double lone_lines = lines * lines / std::max<double>(1, counts.block_load_sectors);
  return std::llround(
      measured::reclaimed_lines *
      std::min(lone_lines * partial / double(counts.global_store_sectors), partial));
}

void GlobalTraffic::finish(KernelCounts& kernel) {
  for (Allocation& allocation : allocations_) {
    if (allocation.partial_stores != nullptr) {
      const Counts reads = reads_to_complete(allocation.array.counts);
      *allocation.partial_stores += reads;
      allocation.array.counts += reads;
      allocation.partial_stores->l2_store_lines += lines_to_reclaim(allocation);
    }
    kernel.arrays.push_back(std::move(allocation.array));
  }
  queues_.finish(kernel);
}

GlobalTraffic::Allocation& GlobalTraffic::allocation_of(const Region& region) {
  Allocation*& known = by_region_[&region];
  if (known != nullptr) return *known;
  // Either end may be part of a line, and has a neighbour beyond it.
  known = &allocations_.emplace_back(
      Allocation{.array = {.name = region.name, .address = region.address, .bytes = region.size},
                 .number = allocations_.size(),
                 .first_line = region.address / cache_line_bytes - 1,
                 .lines = LazyArray<LineState>(region.size / cache_line_bytes + 4)});
  return *known;
}

}  // namespace kata::sim
