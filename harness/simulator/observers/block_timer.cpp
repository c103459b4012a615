#include "simulator/observers/block_timer.hpp"

#include <algorithm>
#include <cmath>

#include "simulator/card/target.hpp"
#include "simulator/model/measured.hpp"
#include "simulator/model/occupancy.hpp"
#include "simulator/model/unit_time.hpp"

namespace kata::sim {
namespace {

/// ptxas keeps about so many registers for other things than loads in flight. In a loop that holds
/// many values, it keeps those and a few to work in.
constexpr std::uint32_t other_registers = 12, working_registers = 4, fewest_load_registers = 8;
/// No result that nothing waited for comes so long after the end of its block.
constexpr double after_all = 1e5;

/// How much later than one load from DRAM the last of so many comes.
double spread_of(std::uint32_t loads) {
  return loads > 1 ? measured::dram_latency_spread * std::log2(loads) : 0;
}

}  // namespace

BlockTimer::BlockTimer(const KernelCounts& launch, const CodeMap& code)
    : code_(code),
      warps_(warps_of(launch)),
      load_registers_(std::max(launch.registers, other_registers + fewest_load_registers) -
                      other_registers),
      balance_(target().card.multiprocessors, resident_blocks(target().card, launch)) {}

Scheduled& BlockTimer::plan(Site site) {
  if (site >= sites_.size()) sites_.resize(site + 1);
  stalls_.resize(sites_.size() * levels);
  const SiteInfo info = code_.info(site);
  Scheduled& planned = *(sites_[site] = std::make_unique<Scheduled>(schedule_alone(*info.opcode)));
  if (info.function == nullptr || info.statement == nullptr) return planned;
  const auto [entry, is_new] = schedules_.try_emplace(info.function);
  auto& [schedule, first_register] = entry->second;
  if (is_new) {
    schedule = plan_schedule(*info.function);
    first_register = std::exchange(registers_, registers_ + schedule.registers);
  }
  planned = schedule.statements[info.statement - info.function->statements.data()];
  for (auto* numbers : {&planned.sources, &planned.results})
    for (std::uint32_t& number : *numbers) number += first_register;
  return planned;
}

BlockTimer::BlockTime& BlockTimer::find_block(std::uint64_t index) {
  const auto [entry, is_new] = running_.try_emplace(block_index_ = index);
  BlockTime& block = *(block_ = &entry->second);
  if (!is_new) return block;
  block = std::exchange(spare_, {});
  block.warps.resize(warps_);
  block.issued.resize(warps_);
  for (WarpTime& warp : block.warps) {
    warp.earliest = warp.issued = {.clocks = block.start};
    warp.in_flight.resize(load_registers_);
    warp.trips = warp.jumped = 0;
    for (Groups& groups : warp.groups) groups.committed.clear();
  }
  return block;
}

inline void BlockTimer::stall_until(WarpTime& warp, Moment moment) {
  if (moment.clocks <= warp.issued.clocks) return;
  stalls_[moment.cause].clocks += moment.clocks - warp.issued.clocks;
  ++stalls_[moment.cause].count;
  warp.issued = moment;
}

void BlockTimer::issue(const Step& step) {
  const bool is_planned = step.site < sites_.size() && sites_[step.site];
  Scheduled& planned = is_planned ? *sites_[step.site] : plan(step.site);
  BlockTime& block = block_at(step.block);
  WarpTime& warp = block.warps[step.warp];
  if (warp.ready.size() < registers_) warp.ready.resize(registers_);
  warp_ = &warp;
  last_ = &planned;
  passes_ = 0;
  if ((std::exchange(warp.jumped, 0) & ~step.lanes) != 0) {
    stall_until(warp, {warp.issued.clocks + measured::parting_latency, warp.issued.in_dram,
                       warp.issued.cause});
    warp.earliest = warp.issued;
  }
  if (planned.kind == Scheduled::Kind::jump) warp.jumped = step.lanes;

  // This runs for every instruction. It reads moments field by field, as they were written.
  Moment* const ready = warp.ready.data();
  const Moment* latest = &warp.earliest;
  if (planned.kind == Scheduled::Kind::load && !planned.passes_stores &&
      warp.stored[planned.space].clocks > latest->clocks)
    latest = &warp.stored[planned.space];
  if (planned.kind == Scheduled::Kind::exchange && warp.exchanged.clocks > latest->clocks)
    latest = &warp.exchanged;
  for (const std::uint32_t source : planned.sources)
    latest = ready[source].clocks > latest->clocks ? &ready[source] : latest;
  const auto [clocks, in_dram, cause] = *latest;
  const Moment done{
      clocks + planned.cost.latency, in_dram,
      planned.cost.latency > 0 || planned.cost.use.issued > 0 ? step.site * levels : cause};
  for (const std::uint32_t result : planned.results) ready[result] = done;
  if (planned.cost.use.issued > 0 || planned.kind != Scheduled::Kind::plain) {
    stall_until(warp, {clocks, in_dram, cause});
    warp.issued.clocks += planned.cost.use.issued;
  }
  block.phase_use += planned.cost.use;
  block.issued[step.warp] += planned.cost.use.issued;
  start_ = {clocks, in_dram, cause};
  done_ = done;
  if (planned.cost.branches) {
    stall_until(warp, done_);
    warp.earliest = warp.issued;
  }
  if (planned.kind > Scheduled::Kind::load) follow_kind(warp, planned);
}

void BlockTimer::follow_kind(WarpTime& warp, const Scheduled& plan) {
  using enum Scheduled::Kind;
  Groups& groups = warp.groups[plan.of_products];
  const auto after = [&](const Moment& moment, double clocks) {
    return Moment{moment.clocks + clocks, moment.in_dram, done_.cause};
  };
  switch (plan.kind) {
    case exchange:
      return warp.exchanged.reach(start_);
    case store:
      return warp.stored[plan.space].reach(start_);
    case repeat:
      if (++warp.trips % ptxas_unrolling != 0) return;
      [[fallthrough]];
    case jump:
      stall_until(warp, after(warp.issued, measured::branch_latency + plan.cost.latency));
      break;
    case fence:
      stall_until(warp, after(warp.issued, measured::fence_latency));
      break;
    case product:
      groups.latest.reach(warp.issued);
      groups.latest =
          after(groups.latest, schedulers * tensor_clocks(target().card, plan.cost.use));
      return;
    case commit:
      return groups.committed.push_back(groups.latest);
    case wait:
      for (; groups.committed.size() > plan.kept_groups; groups.committed.pop_front())
        stall_until(warp, groups.committed.front());
      if (plan.kept_groups == 0) stall_until(warp, groups.latest);
      break;
    default:
      return;
  }
  warp.earliest = warp.issued;
}

void BlockTimer::set_results() {
  for (const std::uint32_t result : last_->results) warp_->ready[result] = done_;
}

void BlockTimer::add_passes(double passes) {
  if (last_ == nullptr || passes == 0) return;
  block_->phase_use.passes += passes;
  passes_ += passes;
  done_.clocks += std::max(passes - 1, 0.0);
  set_results();
}

void BlockTimer::repeat_last(std::size_t accesses) {
  if (last_ != nullptr) last_->cost.use.issued *= double(accesses);
}

void BlockTimer::serve(const Served& served) {
  if (last_ == nullptr) return;
  add_passes(served.passes);
  if (last_->results.empty() && last_->kind != Scheduled::Kind::copy) return;
  const Level level = served.level;
  WarpTime& warp = *warp_;
  const bool is_copy = last_->kind == Scheduled::Kind::copy;
  if (is_copy) start_.reach(warp.issued);
  const std::size_t words = last_->results.size() * last_->result_words + last_->has_own_address;
  const std::uint32_t denied =
      std::min(std::max(last_->held_words + working_registers, other_registers) - other_registers,
               load_registers_ - fewest_load_registers);
  const auto slot = [&](std::size_t word) -> Moment& {
    return warp.in_flight[(warp.next_in_flight + word) % warp.in_flight.size()];
  };
  if (words > 0) start_.reach(slot(std::min<std::size_t>(denied + words, load_registers_) - 1));
  if (warp.last_from_dram <= start_.clocks + measured::l2_latency) warp.lines_from_dram = 0;
  warp.lines_from_dram += served.lines;
  const double in_dram = level == Level::dram ? measured::dram_latency - measured::l2_latency +
                                                    spread_of(warp.lines_from_dram)
                                              : 0;
  const double latency = level == Level::l1 ? measured::l1_latency : measured::l2_latency + in_dram;
  done_.reach({start_.clocks + latency + passes_, start_.in_dram + float(in_dram),
               done_.cause / levels * levels + std::uint32_t(level)});
  if (level == Level::dram) warp.last_from_dram = done_.clocks;
  for (std::size_t word = 0; word < words; ++word) slot(word) = done_;
  warp.next_in_flight += words;
  if (is_copy) warp.groups[0].latest.reach(done_);
  set_results();
}

void BlockTimer::note_global_atomic() {
  if (last_ != nullptr) block_->first_atomic = std::min(block_->first_atomic, warp_->issued.clocks);
}

void BlockTimer::arrive(const Step& step, std::uint64_t key) {
  BlockTime& block = block_at(step.block);
  const WarpTime& warp = block.warps[step.warp];
  Moment& arrival = block.arrivals[key];
  arrival.reach(warp.issued);
  if (last_ != nullptr && last_->kind == Scheduled::Kind::copy)
    arrival.reach(warp.groups[0].latest);
}

void BlockTimer::depart(const Step& step, std::uint64_t key) {
  BlockTime& block = block_at(step.block);
  WarpTime& warp = block.warps[step.warp];
  stall_until(warp, block.arrivals[key]);
  warp.earliest = warp.issued;
}

/// Between two barriers a block takes as long as its slowest warp, or as its busiest unit.
BlockTimer::Moment BlockTimer::end_phase(BlockTime& block) const {
  Moment end;
  for (const WarpTime& warp : block.warps) end.reach(warp.issued);
  // The loads of some warps take longer than others'. Over many waits that evens out.
  const double waits =
      (end.in_dram - block.phase_in_dram) / (measured::dram_latency - measured::l2_latency);
  const double late = spread_of(warps_) * std::sqrt(std::max(waits, 0.0));
  end.clocks += late;
  block.phase_in_dram = end.in_dram += float(late);
  const double rivals = warps_ / schedulers;
  const double busy =
      unit_clocks(target().card, block.phase_use).together() / std::min(rivals, 1.0);
  block.alone +=
      shared_time(end.clocks - std::exchange(block.phase_start, end.clocks), busy, rivals);
  block.use += std::exchange(block.phase_use, {});
  return end;
}

void BlockTimer::pass_barrier(std::uint64_t index) {
  BlockTime& block = block_at(index);
  Moment end = end_phase(block);
  end.clocks += measured::barrier_per_warp * warps_;
  for (WarpTime& warp : block.warps) warp.earliest = warp.issued = end;
}

void BlockTimer::end_block(std::uint64_t index) {
  BlockTime& block = block_at(index);
  const Moment end = end_phase(block);
  const double change = measured::block_change_per_warp * warps_;
  times_.path += end.clocks - block.start;
  times_.alone += block.alone + change;
  times_.in_dram += end.in_dram;
  before_atomics_ += std::min(block.first_atomic, end.clocks) - block.start;
  work_.add_block(index, block.use.issued);
  balance_.add(block.alone + change - end.in_dram, unit_clocks(target().card, block.use).together(),
               block.issued);
  const double next_start = end.clocks + after_all;
  spare_ = {.warps = std::move(block.warps), .start = next_start, .phase_start = next_start};
  running_.erase(index);
  block_ = nullptr;
  last_ = nullptr;
}

Counts BlockTimer::stalls_at(Site site) const {
  const auto of = [&](Level level) { return stalls_[site * levels + std::uint32_t(level)]; };
  const Stalls near = of(Level::l1), l2 = of(Level::l2), dram = of(Level::dram);
  return {.l2_waits = l2.count + dram.count,
          .dram_waits = dram.count,
          .memory_stall_clocks = std::uint64_t(l2.clocks + dram.clocks),
          .other_stall_clocks = std::uint64_t(near.clocks)};
}

double BlockTimer::issued() const {
  double sum = work_.of_finished();
  for (const auto& [index, block] : running_) sum += block.use.issued + block.phase_use.issued;
  return sum;
}

BlockTimes BlockTimer::finish(double needless_share) const {
  const double saved = times_.in_dram * needless_share;
  return {times_.path - saved,         times_.alone - saved,
          times_.in_dram - saved,      before_atomics_ / std::max(1.0, times_.path),
          balance_.path_stretch(),     balance_.work_stretch(),
          balance_.scheduler_stretch()};
}

}  // namespace kata::sim
