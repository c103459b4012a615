#include "simulator/observers/traffic.hpp"

#include <algorithm>
#include <map>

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
}

void TrafficCounter::on_instruction(const Step& step) {
  ++instructions_;
  SiteTally& tally = tally_at(step.site);
  if (tally.warps++ == 0) {
    const ptx::Opcode& opcode = *code_->info(step.site).opcode;
    tally.flops_per_thread = flops_per_thread(opcode);
    tally.is_bulk_copy = opcode.has("bulk");
    tally.is_async_copy = opcode.base() == "cp" && !tally.is_bulk_copy;
    tally.is_product = opcode.has("mma_async");
  }
  if (tally.is_product) tally.overlapped_products += stages_.any_in(step.block);
  if (tally.is_async_copy) copies_.follow(step, code_->info(step.site));
  tally.threads += std::popcount(step.lanes);
  if (tally.flops_per_thread != 0) thread_flops_.add(step, tally.flops_per_thread);
}

void TrafficCounter::on_access(const Access& access) {
  if (access.step.lanes == 0 || access.phase == Phase::completed || access.region->is_object())
    return;
  std::unique_ptr<SiteTraffic>& site = tally_at(access.step.site).traffic;
  if (!site) site = std::make_unique<SiteTraffic>();

  if (access.region->space == Space::shared)
    count_shared(access, *site);
  else if (access.region->space == Space::constant)
    site->counts.constant_load_bytes += bytes_of(access);
  else if (sites_[access.step.site].is_bulk_copy)
    count_bulk(access, *site);
  else
    count_global(access, *site);
}

void TrafficCounter::count_shared(const Access& access, SiteTraffic& site) {
  shared_.count(access, instructions_, *code_, site);
  if (access.phase == Phase::started) copies_.start_copy(access.step);
  if (access.kind == AccessKind::load &&
      (copies_.any_in(access.step.block) || stages_.any_in(access.step.block)))
    site.counts.overlapped_shared_load_bytes += bytes_of(access);
}

void TrafficCounter::count_global(const Access& access, SiteTraffic& site) {
  busy_blocks_.insert(access.step.block);
  if (access.kind == AccessKind::atomic)
    global_.count_atomic(access, is_floating(*code_->info(access.step.site).opcode), site);
  else
    global_.count(access, instructions_, site);
  if (access.kind == AccessKind::load) thread_load_bytes_.add(access.step, access.size);
}

void TrafficCounter::count_bulk(const Access& access, SiteTraffic& site) {
  if (access.phase != Phase::started) return;  // It reads its tensor map.
  busy_blocks_.insert(access.step.block);
  (access.writes() ? site.counts.bulk_store_bytes : site.counts.bulk_load_bytes) += access.size;
  // It costs what a warp's request for the same bytes would.
  Access request = access;
  request.size = request.stride = access.alignment;
  request.step.lanes = lane_bit(access.size / access.alignment) - 1;
  global_.count(request, instructions_, site);
}

void TrafficCounter::on_async(const AsyncEvent& event) {
  if (const auto* use = std::get_if<BarrierUse>(&event.what))
    stages_.follow(*launch_, event.step, *use);
}

void TrafficCounter::end_block(std::uint64_t block) {
  shared_.flush();
  copies_.end_block(block);
  stages_.end_block(block);
  kernel_.idle_blocks += busy_blocks_.erase(block) == 0;
  thread_load_bytes_.end_block(block);
  thread_flops_.end_block(block);
}

void TrafficCounter::end_launch() {
  shared_.flush();
  share_waits();
  std::map<std::pair<std::string, int>, LineCounts> lines;
  for (Site site = 0; site < sites_.size(); ++site) {
    const SiteTally& tally = sites_[site];
    if (tally.warps == 0 && !tally.traffic) continue;
    const events::SourceLine place = own_line(code_->frames(site));
    LineCounts& line = lines[{place.file, place.line}];
    line.line = place;
    line.counts += counts_at(site);
    if (!tally.traffic) continue;
    for (const RequestSample& sample : tally.traffic->samples) keep_worst(line.samples, sample);
  }
  for (auto& [place, line] : lines) {
    kernel_.total += line.counts;
    kernel_.lines.push_back(std::move(line));
  }
  global_.finish(kernel_);
  kernel_.stages_in_flight = stages_.most();
  kernel_.busiest_thread_global_load_bytes = thread_load_bytes_.most();
  kernel_.busiest_thread_flops = thread_flops_.most();
}

TrafficCounter::SiteTally& TrafficCounter::tally_at(Site site) {
  if (site >= sites_.size()) sites_.resize(site + 1);
  return sites_[site];
}

/// The loads of one basic block are in flight together, so only the one that waits most counts.
void TrafficCounter::share_waits() {
  std::map<Site, Counts*> first_access;
  for (Site site = 0; site < sites_.size(); ++site) {
    if (!sites_[site].traffic) continue;
    Counts& counts = sites_[site].traffic->counts;
    Counts& first = *first_access.emplace(code_->info(site).basic_block, &counts).first->second;
    for (const auto waits : {&Counts::l2_waits, &Counts::dram_waits}) {
      const std::uint64_t own = std::exchange(counts.*waits, 0);
      first.*waits = std::max(first.*waits, own);
    }
  }
}

Counts TrafficCounter::counts_at(Site site) const {
  const SiteTally& tally = sites_[site];
  Counts counts = instruction_work(*code_->info(site).opcode, tally.warps, tally.threads);
  if (tally.is_product)
    counts.overlapped_warpgroup_flops =
        counts.warpgroup_flops / tally.warps * tally.overlapped_products;
  if (const SiteTraffic* traffic = tally.traffic.get()) {
    counts += traffic->counts;
    if (traffic->pieces) counts.issued_instructions *= traffic->pieces->size();
  }
  return counts;
}

}  // namespace kata::sim
