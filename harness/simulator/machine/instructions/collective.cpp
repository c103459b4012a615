// Instructions that lanes of a warp execute together: shuffles, votes, matches, reductions and the
// warp barrier. The lanes that a mask names may arrive at different times and from different
// places.
#include <algorithm>

#include "simulator/machine/definedness.hpp"
#include "simulator/machine/instructions/families.hpp"
#include "simulator/machine/synchronization.hpp"

namespace kata::sim {
namespace {

// The `variant`. The mask is the last source.
enum Kind : std::uint8_t {
  shuffle_up,
  shuffle_down,
  shuffle_butterfly,
  shuffle_index,
  vote_all,
  vote_any,
  vote_uniform,
  ballot,
  match_any,
  match_all,
  reduction,
  warp_barrier,
};

/// The operands of the lanes that have arrived, whichever frames they come from.
struct Meeting {
  LaneMask present = 0;
  LaneValues masks, selectors, clamps;
  Register values;
};

struct Outcome {
  std::uint64_t value = 0;
  bool predicate = false;
  Taint taint;
};

Outcome shuffle(Execution& execution, const Instruction& instruction, const Meeting& meeting,
                int lane) {
  const int selector = static_cast<int>(meeting.selectors[lane] & 31);
  const int segment = static_cast<int>(meeting.clamps[lane] >> 8 & 31);
  const int limit = (lane & segment) | (static_cast<int>(meeting.clamps[lane] & 31) & ~segment);
  int from = instruction.variant == shuffle_up          ? lane - selector
             : instruction.variant == shuffle_down      ? lane + selector
             : instruction.variant == shuffle_butterfly ? lane ^ selector
                                                        : (lane & segment) | (selector & ~segment);
  const bool in_range = instruction.variant == shuffle_up ? from >= limit : from <= limit;
  if (!in_range) from = lane;
  if ((meeting.present & (meeting.masks[lane] | lane_bit(lane)) & lane_bit(from)) != 0)
    return {meeting.values.lanes[from] & UINT32_MAX, in_range,
            taint_of(execution, meeting.values, from)};
  return {0,
          in_range,
          {0xff, execution.machine.origins.add(Origin::Kind::shuffle, instruction,
                                               execution.point().site(), nullptr, from)}};
}

Outcome poll_members(Execution& execution, const Instruction& instruction, const Meeting& meeting,
                     int lane) {
  const LaneMask members = (meeting.masks[lane] | lane_bit(lane)) & meeting.present;
  const LaneValues& values = meeting.values.lanes;
  Outcome outcome;
  if (const LaneMask undefined = meeting.values.undefined & members)
    outcome.taint =
        computed_from(execution, taint_of(execution, meeting.values, first_lane(undefined)));

  if (instruction.variant == reduction) {
    LaneValues total{values[first_lane(members)]}, next{};
    for (const int other : Lanes(members & (members - 1))) {
      next[0] = values[other];
      instruction.arithmetic.compute({{&total}, {&total, &next}, 1, instruction.arithmetic.mode});
    }
    outcome.value = total[0];
  } else if (instruction.variant == match_any || instruction.variant == match_all) {
    for (const int other : Lanes(members))
      if (extend(values[other] ^ values[lane], instruction.bytes, false) == 0)
        outcome.value |= lane_bit(other);
    outcome.predicate = outcome.value == members;
    if (instruction.variant == match_all && !outcome.predicate) outcome.value = 0;
  } else {
    const LaneMask ayes = true_lanes(values) & members;
    outcome.value = instruction.variant == ballot     ? ayes
                    : instruction.variant == vote_all ? ayes == members
                    : instruction.variant == vote_any ? ayes != 0
                                                      : ayes == 0 || ayes == members;
  }
  return outcome;
}

void gather(Execution& execution, const Instruction& instruction, Meeting& meeting) {
  meeting.present |= execution.lanes;
  const auto take = [&](LaneValues& into, Slot slot) {
    const LaneValues& from = execution[slot].lanes;
    for (const int lane : Lanes(execution.lanes)) into[lane] = from[lane];
  };
  take(meeting.masks, instruction.sources.back());
  if (instruction.variant == warp_barrier) return;
  copy_register(execution, meeting.values, execution[instruction.sources[0]]);
  if (instruction.variant > shuffle_index) return;
  take(meeting.selectors, instruction.sources[1]);
  take(meeting.clamps, instruction.sources[2]);
}

void deliver(Execution& execution, const Instruction& instruction, const Meeting& meeting) {
  Outcome outcome;
  int previous = -1;
  for (const int lane : Lanes(execution.lanes)) {
    const bool same_group = previous >= 0 && meeting.masks[previous] == meeting.masks[lane];
    previous = lane;
    if (instruction.variant == warp_barrier) {
      if (!same_group)
        execution.tell(
            &Observer::on_warp_barrier,
            execution.step(meeting.masks[lane] & (meeting.present | ~execution.warp->live)));
      continue;
    }
    if (instruction.variant <= shuffle_index)
      outcome = shuffle(execution, instruction, meeting, lane);
    else if (!same_group || instruction.variant == match_any)
      outcome = poll_members(execution, instruction, meeting, lane);
    for (std::size_t i = 0; i < instruction.results.size(); ++i) {
      Register& result = execution.target(instruction.results[i]);
      result.lanes[lane] = i == 0 ? outcome.value : outcome.predicate;
      set_taint(result, lane, i == 0 ? outcome.taint : Taint{});
    }
  }
}

/// The lanes whose masks name no live lane outside `arrived`, nor one that is itself held up.
LaneMask ready_lanes(const LaneValues& masks, LaneMask arrived, LaneMask live) {
  for (LaneMask before = 0; before != arrived;) {
    before = arrived;
    for (const int lane : Lanes(before))
      if ((masks[lane] & live & ~arrived) != 0) arrived &= ~lane_bit(lane);
  }
  return arrived;
}

/// Completes the waiting instructions of one kind, for the ready lanes or for all of them.
void complete(Execution& execution, std::uint32_t kind, bool regardless) {
  Warp& warp = *execution.warp;
  std::vector<Path> waiting;
  std::erase_if(warp.paths, [&](const Path& path) {
    if (path.wait != Wait::collective || path.point.instruction().variant != kind) return false;
    waiting.push_back(path);
    return true;
  });
  Meeting meeting{};
  for (const Path& path : waiting) {
    execution.focus(path);
    gather(execution, path.point.instruction(), meeting);
  }
  if (!regardless) meeting.present = ready_lanes(meeting.masks, meeting.present, warp.live);
  for (const Path& path : waiting) {
    execution.focus({path.point, path.lanes & meeting.present});
    deliver(execution, path.point.instruction(), meeting);
    execution.park(path.lanes & meeting.present, {path.point.frame, path.point.pc + 1});
    execution.park(path.lanes & ~meeting.present, path.point, Wait::collective);
  }
}

void collective(Execution& execution, const Instruction& instruction) {
  require_defined(execution, instruction.sources.back(), Use::branch);
  const LaneValues& masks = execution[instruction.sources.back()].lanes;
  LaneMask named = 0;
  for (const int lane : Lanes(execution.lanes)) {
    named |= masks[lane];
    if ((masks[lane] & lane_bit(lane)) == 0)
      execution.tell(&Observer::on_mask_fault, execution.step(lane_bit(lane)),
                     MaskFault::caller_missing, static_cast<LaneMask>(masks[lane]), nullptr);
  }
  if ((named & execution.warp->live & ~execution.lanes) != 0) {
    execution.park(execution.lanes, execution.point(), Wait::collective);
    return complete_collectives(execution);
  }
  Meeting meeting;
  gather(execution, instruction, meeting);
  deliver(execution, instruction, meeting);
}

void active_mask(Execution& execution, const Instruction& instruction) {
  LaneValues mask;
  mask.fill(execution.lanes);
  execution.write(instruction.results[0], mask);
}

std::optional<Kind> kind_of(const ptx::Opcode& opcode) {
  static constexpr std::tuple<std::string_view, std::string_view, Kind> kinds[] = {
      {"shfl", "up", shuffle_up},          {"shfl", "down", shuffle_down},
      {"shfl", "bfly", shuffle_butterfly}, {"shfl", "idx", shuffle_index},
      {"vote", "all", vote_all},           {"vote", "any", vote_any},
      {"vote", "uni", vote_uniform},       {"vote", "ballot", ballot},
      {"match", "any", match_any},         {"match", "all", match_all},
      {"redux", "sync", reduction},        {"bar", "warp", warp_barrier}};
  for (const auto& [base, modifier, kind] : kinds)
    if (opcode.base() == base && opcode.has(modifier) && opcode.has("sync")) return kind;
  return std::nullopt;
}

}  // namespace

void complete_collectives(Execution& execution) {
  std::uint32_t kinds = 0;
  for (const Path& path : execution.warp->paths)
    if (path.wait == Wait::collective) kinds |= 1U << path.point.instruction().variant;
  if (kinds == 0) return;
  const Path current{execution.point(), execution.lanes};
  for (const int kind : Lanes(kinds)) complete(execution, kind, false);
  execution.focus(current);
}

bool abandon_collectives(Execution& execution, Block& block) {
  for (Warp& warp : block.warps) {
    const auto stuck = std::ranges::find(warp.paths, Wait::collective, &Path::wait);
    if (stuck == warp.paths.end()) continue;
    execution.block = &block;
    execution.warp = &warp;
    execution.focus(*stuck);
    const Instruction& instruction = stuck->point.instruction();
    LaneMask mask = 0;
    for (const int lane : Lanes(stuck->lanes))
      mask |= execution[instruction.sources.back()].lanes[lane];
    std::optional<Step> other;
    for (const Path& path : warp.paths)
      if (&path != &*stuck && (path.lanes & mask) != 0)
        other = Step{path.point.site(), block.index, warp.index, path.lanes & mask};
    execution.tell(&Observer::on_mask_fault, execution.step(), MaskFault::never_arrives, mask,
                   other ? &*other : nullptr);
    complete(execution, instruction.variant, true);
    return true;
  }
  return false;
}

bool decode_collective(Decoder& decoder) {
  const ptx::Opcode& opcode = decoder.opcode();
  if (opcode.base() == "activemask") {
    decoder.emit({.execute = active_mask, .results = {decoder.result(decoder.operand(0))}});
    return true;
  }
  const std::optional<Kind> kind = kind_of(opcode);
  if (!kind) return false;
  const std::size_t operands = kind == warp_barrier ? 1 : *kind <= shuffle_index ? 5 : 3;
  Instruction instruction{.execute = collective, .variant = *kind};
  for (std::size_t i = kind == warp_barrier ? 0 : 1; i < operands; ++i)
    instruction.sources.push_back(decoder.source(decoder.operand(i)));
  if (kind != warp_barrier) {
    instruction.results = decoder.results(decoder.operand(0));
    instruction.bytes = decoder.type().bytes();
  }
  if (kind == reduction) {
    const std::string& name =
        opcode.modifiers()[opcode.modifiers()[0] == "sync" && opcode.modifiers().size() > 1];
    instruction.arithmetic =
        make_compute(ptx::Opcode(name + '.' + std::string(decoder.type().name)), 1, 2).arithmetic;
  }
  decoder.emit(std::move(instruction));
  return true;
}

}  // namespace kata::sim
