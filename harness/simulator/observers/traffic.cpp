#include "simulator/observers/traffic.hpp"

#include <algorithm>
#include <map>
#include <optional>

#include "simulator/observers/instruction_work.hpp"

namespace kata::sim {
namespace {

/// Whether `a` shows more waste than `b`, or as much with more lanes.
bool is_worse(const RequestSample& a, const RequestSample& b) {
  return std::pair(a.cost - a.ideal, std::popcount(a.lanes)) >
         std::pair(b.cost - b.ideal, std::popcount(b.lanes));
}

/// Keeps the worst sample of each kind.
void keep_worst(std::vector<RequestSample>& samples, const RequestSample& sample) {
  const auto rival = std::ranges::find_if(samples, [&](const RequestSample& other) {
    return other.shared == sample.shared && other.store == sample.store;
  });
  if (rival == samples.end())
    samples.push_back(sample);
  else if (is_worse(sample, *rival))
    *rival = sample;
}

/// Whether `b` is `a` moved by whole words, which turns the banks and keeps the conflicts.
bool same_bank_pattern(const Request& a, const Request& b) {
  if (a.lanes != all_lanes || b.lanes != all_lanes || a.size != b.size) return false;
  const std::uint64_t shift = b.addresses[0] - a.addresses[0];
  std::uint64_t difference = shift % bank_bytes;
  for (int lane = 0; lane < warp_size; ++lane)
    difference |= (b.addresses[lane] - a.addresses[lane]) ^ shift;
  return difference == 0;
}

Request request_of(const Access& access, std::uint64_t base) {
  Request request{access.step.lanes, access.size, *access.offsets};
  for (auto& address : request.addresses) address += base;
  return request;
}

std::uint64_t bytes_of(const Access& access) {
  return std::uint64_t{access.size} * std::popcount(access.step.lanes);
}

report::SourceLine own_line(const std::vector<report::SourceLine>& frames) {
  const auto own = std::ranges::find_if(
      frames, [](const report::SourceLine& frame) { return !is_toolkit_file(frame.file); });
  if (own != frames.end()) return *own;
  return frames.empty() ? report::SourceLine{} : frames.back();
}

}  // namespace

struct TrafficCounter::SiteTraffic {
  Counts counts;
  std::vector<RequestSample> samples;
  std::uint64_t last_global_instruction = ~std::uint64_t{0};
  /// Most sites repeat one bank pattern, whose cost need not be worked out again.
  Request last_shared;
  BankCost last_shared_cost;
  std::optional<std::pair<std::uint32_t, int>> worst_global;  ///< Spare sectors, and lanes.

  void offer(const Access& access, const LaneValues& offsets, std::uint32_t cost,
             std::uint32_t ideal, std::uint32_t group_lanes) {
    keep_worst(samples, {.shared = access.region->space == Space::shared,
                         .store = access.kind == AccessKind::store,
                         .array = access.region->name,
                         .block = access.step.block,
                         .warp = access.step.warp,
                         .lanes = access.step.lanes,
                         .size = access.size,
                         .offsets = offsets,
                         .cost = cost,
                         .ideal = ideal,
                         .group_lanes = group_lanes});
  }
};

struct TrafficCounter::ArrayTraffic {
  ArrayCounts array;
  std::uint64_t first_sector = 0;
  std::vector<std::uint32_t> last_loader;  ///< By sector: one more than the block, or zero.
  std::vector<bool> stored;                ///< By sector.
};

TrafficCounter::TrafficCounter() = default;
TrafficCounter::~TrafficCounter() = default;

void TrafficCounter::begin_launch(const Launch& launch, const CodeMap& code) {
  code_ = &code;
  kernel_.name = launch.kernel->name;
  kernel_.grid = launch.grid;
  kernel_.block = launch.block;
  kernel_.shared_bytes = launch.kernel->static_shared_bytes + launch.dynamic_shared_bytes;
  kernel_.registers = launch.registers;
}

void TrafficCounter::end_launch() {
  count_pending_shared();
  std::map<std::pair<std::string, int>, LineCounts> lines;
  const std::size_t sites = std::max(executions_.size(), traffic_.size());
  executions_.resize(sites);
  traffic_.resize(sites);
  for (Site site = 0; site < sites; ++site) {
    const Executions& executed = executions_[site];
    if (executed.warps == 0 && !traffic_[site]) continue;
    const report::SourceLine place = own_line(code_->frames(site));
    LineCounts& line = lines[{place.file, place.line}];
    line.line = place;
    line.counts += instruction_work(*code_->info(site).opcode, executed.warps, executed.threads);
    if (!traffic_[site]) continue;
    line.counts += traffic_[site]->counts;
    for (const RequestSample& sample : traffic_[site]->samples) keep_worst(line.samples, sample);
  }
  for (auto& [place, line] : lines) {
    kernel_.total += line.counts;
    kernel_.lines.push_back(std::move(line));
  }
  for (ArrayTraffic& traffic : arrays_) kernel_.arrays.push_back(std::move(traffic.array));
  kernel_.busiest_thread_global_load_bytes = thread_load_bytes_.most();
  kernel_.busiest_thread_flops = thread_flops_.most();
}

void TrafficCounter::end_block(std::uint32_t block) {
  count_pending_shared();
  thread_load_bytes_.end_block(block);
  thread_flops_.end_block(block);
}

void TrafficCounter::on_instruction(const Step& step) {
  ++instructions_;
  if (step.site >= executions_.size()) executions_.resize(step.site + 1);
  Executions& executions = executions_[step.site];
  if (executions.warps++ == 0)
    executions.flops_per_thread = flops_per_thread(*code_->info(step.site).opcode);
  if (executions.flops_per_thread != 0) thread_flops_.add(step, executions.flops_per_thread);
  executions.threads += std::popcount(step.lanes);
}

void TrafficCounter::on_access(const Access& access) {
  if (access.step.lanes == 0 || access.size == 0) return;
  if (access.region->space == Space::shared)
    gather_shared(access);
  else if (access.region->space == Space::constant)
    traffic_at(access.step.site).counts.constant_load_bytes += bytes_of(access);
  else if (access.kind == AccessKind::atomic)
    count_global_atomic(access);
  else
    count_global(access);
}

TrafficCounter::SiteTraffic& TrafficCounter::traffic_at(Site site) {
  if (site >= traffic_.size()) traffic_.resize(site + 1);
  if (!traffic_[site]) traffic_[site] = std::make_unique<SiteTraffic>();
  return *traffic_[site];
}

TrafficCounter::ArrayTraffic& TrafficCounter::traffic_on(const Region& region) {
  const auto [entry, is_new] = array_index_.try_emplace(&region, arrays_.size());
  if (is_new) {
    const std::size_t sectors = region.size / sector_bytes + 2;  // Either end may be partial.
    arrays_.push_back({.array = {.name = region.name},
                       .first_sector = region.address / sector_bytes,
                       .last_loader = std::vector<std::uint32_t>(sectors),
                       .stored = std::vector<bool>(sectors)});
  }
  return arrays_[entry->second];
}

void TrafficCounter::count_global(const Access& access) {
  SiteTraffic& site = traffic_at(access.step.site);
  ArrayTraffic& array = traffic_on(*access.region);
  const SectorCost cost = sector_cost(request_of(access, access.region->address));
  const bool is_load = access.kind == AccessKind::load;

  std::uint32_t new_to_launch = 0, new_to_block = 0;
  for (const std::uint64_t sector : cost.touched()) {
    const std::size_t index = sector - array.first_sector;
    if (is_load) {
      const std::uint32_t loader = std::exchange(array.last_loader[index], access.step.block + 1);
      new_to_launch += loader == 0;
      new_to_block += loader != access.step.block + 1;
    } else {
      new_to_launch += !array.stored[index];
      array.stored[index] = true;
    }
  }

  const auto add = [&](Counts& counts, bool new_request) {
    counts.global_lines += cost.cache_lines;
    if (is_load) {
      counts.global_load_requests += new_request;
      counts.global_load_sectors += cost.sectors;
      counts.ideal_global_load_sectors += cost.ideal;
      counts.global_load_bytes += bytes_of(access);
      counts.block_load_sectors += new_to_block;
      counts.distinct_load_sectors += new_to_launch;
      if (access.asynchronous) counts.async_copy_bytes += bytes_of(access);
    } else {
      counts.global_store_requests += new_request;
      counts.global_store_sectors += cost.sectors;
      counts.ideal_global_store_sectors += cost.ideal;
      counts.global_store_bytes += bytes_of(access);
      counts.distinct_store_sectors += new_to_launch;
    }
  };
  add(site.counts, std::exchange(site.last_global_instruction, instructions_) != instructions_);
  add(array.array.counts, true);
  if (is_load) thread_load_bytes_.add(access.step, access.size);

  const std::pair waste(cost.sectors - cost.ideal, std::popcount(access.step.lanes));
  if (waste > site.worst_global) {
    site.worst_global = waste;
    site.offer(access, *access.offsets, cost.sectors, cost.ideal, warp_size);
  }
}

void TrafficCounter::count_global_atomic(const Access& access) {
  const int threads = std::popcount(access.step.lanes);
  traffic_at(access.step.site).counts.global_atomics += threads;
  traffic_on(*access.region).array.counts.global_atomics += threads;
  for (const int lane : Lanes(access.step.lanes)) {
    const auto count = ++atomics_by_address_[access.region->address + (*access.offsets)[lane]];
    kernel_.busiest_address_atomics = std::max(kernel_.busiest_address_atomics, count);
  }
}

void TrafficCounter::gather_shared(const Access& access) {
  const std::uint64_t base = access.region->bank_offset;
  Request& request = pending_.request;
  const bool continues = request.lanes != 0 && pending_.instruction == instructions_ &&
                         pending_.access.step.site == access.step.site &&
                         (request.lanes & access.step.lanes) == 0;
  if (!continues) {
    count_pending_shared();
    pending_.access = access;
    pending_.instruction = instructions_;
    request = request_of(access, base);
    return;
  }
  for (const int lane : Lanes(access.step.lanes))
    request.addresses[lane] = base + (*access.offsets)[lane];
  pending_.access.step.lanes = request.lanes |= access.step.lanes;
}

void TrafficCounter::count_pending_shared() {
  Request& request = pending_.request;
  if (request.lanes == 0) return;
  const Access& access = pending_.access;
  SiteTraffic& site = traffic_at(access.step.site);
  Counts& counts = site.counts;
  const bool is_load = access.kind == AccessKind::load;
  const BankCost& cost = site.last_shared_cost;

  if (access.kind == AccessKind::atomic) {
    counts.shared_atomics += std::popcount(request.lanes);
    counts.shared_atomic_wavefronts += shared_atomic_cost(request).wavefronts;
    request.lanes = 0;
    return;
  }
  if (!same_bank_pattern(site.last_shared, request)) {
    site.last_shared = request;
    site.last_shared_cost = is_load ? shared_load_cost(request) : shared_store_cost(request);
    site.offer(access, request.addresses, cost.wavefronts, cost.ideal, cost.group_lanes);
  }
  if (is_load) {
    ++counts.shared_load_requests;
    counts.shared_load_wavefronts += cost.wavefronts;
    counts.ideal_shared_load_wavefronts += cost.ideal;
    counts.shared_load_bytes += bytes_of(access);
  } else {
    ++counts.shared_store_requests;
    counts.shared_store_wavefronts += cost.wavefronts;
    counts.ideal_shared_store_wavefronts += cost.ideal;
    counts.shared_store_bytes += bytes_of(access);
  }
  request.lanes = 0;
}

}  // namespace kata::sim
