#include "simulator/observers/traffic.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "simulator/machine/hopper/cluster.hpp"
#include "simulator/model/alignment.hpp"
#include "simulator/model/measured.hpp"
#include "simulator/model/occupancy.hpp"
#include "simulator/model/spills.hpp"
#include "simulator/observers/instruction_work.hpp"

namespace kata::sim {

void TrafficCounter::begin_launch(const Launch& launch, const CodeMap& code) {
  code_ = &code;
  launch_ = &launch;
  kernel_.name = launch.kernel->name;
  kernel_.grid = launch.grid;
  kernel_.block = launch.block;
  kernel_.shared_bytes = launch.kernel->static_shared_bytes + launch.dynamic_shared_bytes;
  kernel_.registers = launch.registers;
  has_stack_ = launch.kernel->local_bytes > 0 || launch.kernel->conduct.recurses;
  caches_ = std::make_unique<Caches>(kernel_, is_miniature_);
  timer_ = std::make_unique<BlockTimer>(kernel_, code);
  global_ = std::make_unique<GlobalTraffic>(*caches_);
}

void TrafficCounter::on_instruction(const Step& step) {
  ++instructions_;
  if (const std::uint32_t passes = shared_.take_wavefronts()) timer_->add_passes(passes);
  timer_->issue(step);
  SiteTally& tally = tally_at(step.site);
  if (tally.warps++ == 0) {
    const ptx::Opcode& opcode = *code_->info(step.site).opcode;
    tally.flops_per_thread = flops_per_thread(opcode);
    tally.is_bulk_copy = opcode.has("bulk");
    tally.is_async_copy = opcode.base() == "cp" && !tally.is_bulk_copy;
    tally.is_product = opcode.has("mma_async");
  }
  if (tally.is_product) stages_.start_product(step);
  if (tally.is_async_copy) copies_.follow(step, code_->info(step.site));
  tally.threads += std::popcount(step.lanes);
  if (tally.flops_per_thread != 0) thread_flops_.add(step, tally.flops_per_thread);
}

void TrafficCounter::before_execution(const Step& step, const Execution& execution) {
  if (!LocalTraffic::is_local_access(execution) || execution.point().instruction().synthetic)
    return;
  if (!local_) local_ = std::make_unique<LocalTraffic>(*launch_, *caches_);
  timer_->serve(local_->count(step, execution, traffic_at(step.site).counts));
}

void TrafficCounter::on_barrier(std::uint64_t block) { timer_->pass_barrier(block); }

void TrafficCounter::on_arrive(const Step& step, std::uint64_t key) { timer_->arrive(step, key); }

void TrafficCounter::on_depart(const Step& step, std::uint64_t key) { timer_->depart(step, key); }

void TrafficCounter::on_access(const Access& access) {
  if (access.step.lanes == 0 || access.phase == Phase::completed || access.region->is_object())
    return;
  SiteTraffic& site = traffic_at(access.step.site);
  if (access.region->space == Space::shared)
    count_shared(access, site);
  else if (access.region->space == Space::constant)
    count_constant(access, site);
  else if (sites_[access.step.site].is_bulk_copy)
    count_bulk(access, site);
  else
    count_global(access, site);
}

void TrafficCounter::count_shared(const Access& access, SiteTraffic& site) {
  const bool is_first = !site.pieces;
  shared_.count(access, instructions_, *code_, site);
  if (access.kind == AccessKind::atomic) {
    const std::uint32_t passes = shared_atomic_passes(access);
    site.counts.shared_atomic_passes += passes;
    timer_->add_passes(passes);
  } else if (is_first) {
    timer_->repeat_last(site.pieces->size());
  }
  timeline_.follow(access);
  if (is_neighbours(access.step, *access.region)) site.counts.neighbour_bytes += bytes_of(access);
  if (access.phase == Phase::started) copies_.start_copy(access.step);
  if (access.kind == AccessKind::load &&
      (copies_.any_in(access.step.block) || stages_.any_in(access.step.block)))
    site.counts.overlapped_shared_load_bytes += bytes_of(access);
}

std::uint32_t TrafficCounter::shared_atomic_passes(const Access& access) const {
  const Request request = request_of(access, access.region->bank_offset);
  if (timer_->last_joins_lanes()) return shared_load_cost(request).wavefronts;
  const std::uint32_t conflicts = shared_atomic_cost(request).wavefronts;
  if (!is_swap_loop(*code_->info(access.step.site).opcode)) return conflicts;
  const double words = double(access.region->size) / access.size;
  const double tries = 1 + measured::swap_loop_retries * (warps_of(kernel_) - 1) / std::sqrt(words);
  return std::lround(measured::swap_loop_passes * conflicts * tries);
}

void TrafficCounter::count_global(const Access& access, SiteTraffic& site) {
  busy_blocks_.insert(access.step.block);
  if (access.kind == AccessKind::atomic) {
    timer_->note_global_atomic();
    const ptx::Opcode& opcode = *code_->info(access.step.site).opcode;
    const bool swaps = access.ordering.compare_and_swap;
    const AtomicForm form{.is_floating = is_floating(opcode),
                          .joins_lanes = timer_->last_joins_lanes(),
                          .is_returned = timer_->last_is_read(),
                          .swaps = swaps,
                          .compares = swaps || opcode.has("min") || opcode.has("max")};
    timer_->serve(global_->count_atomic(access, form, site));
  } else {
    timer_->serve(global_->count(access, instructions_, site));
  }
  if (access.kind == AccessKind::load) thread_load_bytes_.add(access.step, access.size);
  spread_.count(kernel_, access);
}

void TrafficCounter::count_bulk(const Access& access, SiteTraffic& site) {
  if (access.phase != Phase::started) return;  // It reads its tensor map.
  busy_blocks_.insert(access.step.block);
  (access.writes() ? site.counts.bulk_store_bytes : site.counts.bulk_load_bytes) += access.size;
  // It costs what a warp's request for the same bytes would.
  Access request = access;
  request.size = request.stride = access.alignment;
  request.step.lanes = lane_bit(access.size / access.alignment) - 1;
  timer_->serve(global_->count(request, instructions_, site));
}

/// The constant cache serves one address at a time, and up to two words there.
void TrafficCounter::count_constant(const Access& access, SiteTraffic& site) {
  site.counts.constant_load_bytes += bytes_of(access);
  if (access.is_broadcast() && timer_->last_is_operand()) return;
  if (!site.pieces) {
    const SiteInfo info = code_->info(access.step.site);
    site.pieces =
        constant_plans_.pieces_of(info.function, info.statement, access.size, widest_access);
  }
  std::uint32_t loads = 0;
  for (const Piece& piece : *site.pieces) loads += (piece.size + 7) / 8;
  // Warps that each read one address mostly go through a large table together.
  const bool misses =
      access.region->size > measured::constant_cache_bytes && !access.is_broadcast();
  const std::uint32_t replays = loads * distinct_addresses(request_of(access, 0)) *
                                (misses ? measured::constant_miss_factor : 1);
  site.counts.constant_wavefronts += replays;
  timer_->add_passes(replays * measured::constant_replay);
}

void TrafficCounter::on_async(const AsyncEvent& event) {
  stages_.follow(*launch_, event);
  if (const auto* use = std::get_if<TileUse>(&event.what);
      use && is_neighbours(event.step, *use->region))
    traffic_at(event.step.site).counts.neighbour_bytes += use->offsets.size() * use->piece_bytes;
  timeline_.follow(*launch_, event);
}

void TrafficCounter::end_block(std::uint64_t block) {
  timer_->add_passes(shared_.take_wavefronts());
  timer_->end_block(block);
  caches_->end_block(block);
  global_->end_block();
  copies_.end_block(block);
  stages_.end_block(block);
  kernel_.idle_blocks += busy_blocks_.erase(block) == 0;
  thread_load_bytes_.end_block(block);
  thread_flops_.end_block(block);
}

void TrafficCounter::end_launch() {
  shared_.take_wavefronts();
  global_->finish(kernel_);
  kernel_.times = timer_->finish(caches_->overtaken_share());
  double code_length = 0;
  std::map<std::pair<std::string, int>, LineCounts> lines;
  for (Site site = 0; site < sites_.size(); ++site) {
    const SiteTally& tally = sites_[site];
    if (tally.warps == 0 && !tally.traffic) continue;
    const events::SourceLine place = own_line(code_->frames(site));
    LineCounts& line = lines[{place.file, place.line}];
    line.line = place;
    line.counts += counts_at(site);
    if (tally.warps > 0) code_length += timer_->use_at(site).issued;
    if (!tally.traffic) continue;
    for (const RequestSample& sample : tally.traffic->samples) keep_worst(line.samples, sample);
  }
  for (auto& [place, line] : lines) {
    add_spills(line.counts, kernel_, spills_, code_length);
    kernel_.total += line.counts;
    kernel_.lines.push_back(std::move(line));
  }
  kernel_.stages_in_flight = stages_.most();
  kernel_.timeline = timeline_.spans(*code_);
  kernel_.busiest_thread_global_load_bytes = thread_load_bytes_.most();
  kernel_.busiest_thread_flops = thread_flops_.most();
  kernel_.spread = spread_.finish();
}

TrafficCounter::SiteTally& TrafficCounter::tally_at(Site site) {
  if (site >= sites_.size()) sites_.resize(site + 1);
  return sites_[site];
}

SiteTraffic& TrafficCounter::traffic_at(Site site) {
  std::unique_ptr<SiteTraffic>& traffic = tally_at(site).traffic;
  if (!traffic) {
    traffic = std::make_unique<SiteTraffic>();
    const ptx::Opcode& opcode = *code_->info(site).opcode;
    traffic->skips_l1 = opcode.has("cg") || opcode.has("cv") || opcode.has("bulk");
    traffic->fragment_chunks = chunks_per_request(opcode);
  }
  return *traffic;
}

bool TrafficCounter::is_neighbours(const Step& step, const Region& array) const {
  return volume(launch_->cluster) > 1 &&
         owner_of(*launch_, step.block, array.address) != step.block;
}

bool TrafficCounter::scale_to_whole_grid() {
  const GridWork& work = timer_->work();
  if (work.finished() == 0 || kernel_.total.issued_instructions == 0) return false;
  kernel_.sampled_blocks = work.finished();
  sim::scale_to_whole_grid(kernel_, work.of_all(volume(kernel_.grid)) / timer_->issued(),
                           work.of_all(volume(kernel_.grid)) / work.of_finished());
  return true;
}

Counts TrafficCounter::counts_at(Site site) const {
  const SiteTally& tally = sites_[site];
  if (tally.warps == 0) return tally.traffic->counts;
  Counts counts =
      instruction_work(*code_->info(site).opcode, timer_->use_at(site), tally.warps, tally.threads);
  counts += timer_->stalls_at(site);
  if (tally.is_product)
    counts.overlapped_warpgroup_flops =
        counts.warpgroup_flops / tally.warps * stages_.overlapped_products(site);
  if (tally.traffic) counts += tally.traffic->counts;
  return counts;
}

}  // namespace kata::sim
