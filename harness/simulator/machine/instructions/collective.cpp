// Instructions that lanes of a warp execute together: shuffles, votes, matches, reductions and the
// warp barrier. The lanes that a mask names may arrive at different times and from different
// places.
#include <algorithm>

#include "simulator/machine/definedness.hpp"
#include "simulator/machine/instructions/families.hpp"
#include "simulator/machine/synchronization.hpp"

namespace kata::sim {
namespace {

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
  election,
  warp_barrier,
};

constexpr std::size_t shuffle_sources = 4;

/// The mask is the last source.
struct Collective {
  Kind kind = warp_barrier;
  int bytes = 4;         ///< Of the values that a match compares.
  Arithmetic reduction;  ///< Of a reduction.
};

Kind kind_of(const Instruction& instruction) { return instruction.as<Collective>().kind; }

/// The operands of the lanes that have arrived, whichever frames they come from.
struct Meeting {
  LaneMask present = 0;
  Word masks, selectors, clamps;
  Register values;
};

struct Outcome {
  std::uint64_t value = 0;
  bool predicate = false;
  Taint taint;
};

/// The lane that `lane` reads, and whether that is in range; otherwise it reads itself.
std::pair<int, bool> partner_of(Kind kind, int lane, std::uint32_t selectors,
                                std::uint32_t clamps) {
  const int selector = static_cast<int>(selectors & 31),
            segment = static_cast<int>(clamps >> 8 & 31);
  const int limit = (lane & segment) | (static_cast<int>(clamps & 31) & ~segment);
  const int from = kind == shuffle_up          ? lane - selector
                   : kind == shuffle_down      ? lane + selector
                   : kind == shuffle_butterfly ? lane ^ selector
                                               : (lane & segment) | (selector & ~segment);
  const bool in_range = kind == shuffle_up ? from >= limit : from <= limit;
  return {in_range ? from : lane, in_range};
}

Outcome shuffle(Execution& execution, Kind kind, const Meeting& meeting, int lane) {
  const auto [from, in_range] =
      partner_of(kind, lane, meeting.selectors[lane], meeting.clamps[lane]);
  if ((meeting.present & (meeting.masks[lane] | lane_bit(lane)) & lane_bit(from)) != 0) {
    const Taint taint = taint_of(execution, meeting.values, from);
    // Garbage may be passed round and dropped, but to read a running `wgmma`'s sum is a race.
    const bool is_in_flight =
        taint.bytes != 0 && execution.warp->products.in_flight.contains(taint.origin);
    return {meeting.values.low[from], in_range,
            is_in_flight ? computed_from(execution, taint) : taint};
  }
  return {0, in_range, {0xff, new_origin(execution, Origin::Kind::shuffle, nullptr, from)}};
}

Outcome poll_members(Execution& execution, const Instruction& instruction, const Meeting& meeting,
                     int lane) {
  const LaneMask members = (meeting.masks[lane] | lane_bit(lane)) & meeting.present;
  const Values& values = meeting.values;
  const auto& [kind, bytes, combination] = instruction.as<Collective>();
  if (kind == election) return {std::uint64_t(first_lane(members)), lane == first_lane(members)};
  Outcome outcome;
  if (const LaneMask undefined = meeting.values.undefined & members) {
    outcome.taint =
        computed_from(execution, taint_of(execution, meeting.values, first_lane(undefined)));
    unsigned voters = 0;  // Each byte of a ballot is that of eight lanes.
    for (const int voter : Lanes(undefined)) voters |= 1U << voter / 8;
    if (kind == ballot) outcome.taint.bytes &= voters;
  }

  if (kind == reduction) {
    outcome.value = values[first_lane(members)];
    for (const int other : Lanes(members & (members - 1)))
      outcome.value = combination.apply(outcome.value, values[other]);
  } else if (kind == match_any || kind == match_all) {
    for (const int other : Lanes(members))
      if (extend(values[other] ^ values[lane], bytes, false) == 0) outcome.value |= lane_bit(other);
    outcome.predicate = outcome.value == members;
    if (kind == match_all && !outcome.predicate) outcome.value = 0;
  } else {
    const LaneMask ayes = simd::true_lanes(values.low) & members;
    outcome.value = kind == ballot     ? ayes
                    : kind == vote_all ? ayes == members
                    : kind == vote_any ? ayes != 0
                                       : ayes == 0 || ayes == members;
  }
  return outcome;
}

void gather(Execution& execution, const Instruction& instruction, Meeting& meeting) {
  meeting.present |= execution.lanes;
  const Kind kind = kind_of(instruction);
  const auto take = [&](Word& into, Slot slot) {
    execution.write(into, execution[slot].low, execution.lanes);
  };
  take(meeting.masks, instruction.sources.back());
  if (kind == warp_barrier) return;
  copy_register(execution, meeting.values, execution[instruction.sources[0]]);
  if (kind > shuffle_index) return;
  take(meeting.selectors, instruction.sources[1]);
  take(meeting.clamps, instruction.sources[2]);
}

void deliver(Execution& execution, const Instruction& instruction, const Meeting& meeting) {
  const Kind kind = kind_of(instruction);
  Outcome outcome;
  int previous = -1;
  for (const int lane : Lanes(execution.lanes)) {
    const bool same_group = previous >= 0 && meeting.masks[previous] == meeting.masks[lane];
    previous = lane;
    if (kind == warp_barrier) {
      if (!same_group)
        execution.tell(Journal::WarpBarrier{
            execution.step(meeting.masks[lane] & (meeting.present | ~execution.warp->live))});
      continue;
    }
    if (kind <= shuffle_index)
      outcome = shuffle(execution, kind, meeting, lane);
    else if (!same_group || kind == match_any || kind == election)
      outcome = poll_members(execution, instruction, meeting, lane);
    for (std::size_t i = 0; i < instruction.results.size(); ++i) {
      Register& result = execution.target(instruction.results[i]);
      result.low[lane] = i == 0 ? outcome.value : outcome.predicate;
      set_taint(result, lane, i == 0 ? outcome.taint : Taint{});
    }
  }
}

/// The lanes whose masks name no live lane outside `arrived`, nor one that is itself held up.
LaneMask ready_lanes(const Word& masks, LaneMask arrived, LaneMask live) {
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
    if (path.wait != Wait::collective || kind_of(path.point.instruction()) != kind) return false;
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

template <Kind kind>
void shuffle_whole_warp(Execution& execution, const Instruction& instruction) {
  const Word values = execution[instruction.sources[0]].low;
  const Word &selectors = execution[instruction.sources[1]].low,
             &clamps = execution[instruction.sources[2]].low;
  Word partners, in_range;
  for (int lane = 0; lane < warp_size; ++lane)
    std::tie(partners[lane], in_range[lane]) =
        partner_of(kind, lane, selectors[lane], clamps[lane]);
  Register& result = execution.target(instruction.results[0]);
  for (int lane = 0; lane < warp_size; ++lane) result.low[lane] = values[partners[lane]];
  for (const Slot slot : instruction.results) execution.target(slot).undefined = 0;
  if (instruction.results.size() > 1) execution.target(instruction.results[1]).low = in_range;
}

/// Nearly every shuffle and warp barrier has all 32 lanes, and names them all.
bool ran_in_whole_warp(Execution& execution, const Instruction& instruction, const Word& masks) {
  static constexpr Handler shuffles[] = {
      shuffle_whole_warp<shuffle_up>, shuffle_whole_warp<shuffle_down>,
      shuffle_whole_warp<shuffle_butterfly>, shuffle_whole_warp<shuffle_index>};
  LaneMask common = execution.lanes;
  for (const LaneMask mask : masks) common &= mask;
  if (common != all_lanes) return false;
  const Kind kind = kind_of(instruction);
  if (kind == warp_barrier)
    execution.tell(Journal::WarpBarrier{execution.step()});
  else if (kind <= shuffle_index && execution[instruction.sources[0]].undefined == 0)
    shuffles[kind](execution, instruction);
  else
    return false;
  return true;
}

/// The toolkit's shuffles put 32 minus their width above the lowest byte of their third source.
void check_width(Execution& execution, const Instruction& shuffle) {
  const auto clamp =
      static_cast<std::int32_t>(execution[shuffle.sources[2]].low[first_lane(execution.lanes)]);
  const std::uint32_t width = warp_size - (clamp >> 8);
  if ((!std::has_single_bit(width) || width > warp_size) && shuffle.in_toolkit) [[unlikely]]
    execution.tell(&Observer::on_mask_fault, execution.step(), MaskFault::bad_width, width,
                   std::nullopt);
}

void collective(Execution& execution, const Instruction& instruction) {
  require_defined(execution, instruction.sources.back(), Use::branch);
  if (instruction.sources.size() == shuffle_sources) check_width(execution, instruction);
  const Word& masks = execution[instruction.sources.back()].low;
  if (ran_in_whole_warp(execution, instruction, masks)) return;
  LaneMask named = 0;
  for (const int lane : Lanes(execution.lanes)) {
    named |= masks[lane];
    if ((masks[lane] & lane_bit(lane)) == 0)
      execution.tell(&Observer::on_mask_fault, execution.step(lane_bit(lane)),
                     MaskFault::caller_missing, masks[lane], std::nullopt);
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
  execution.fill(instruction.results[0], execution.lanes);
}

std::optional<Kind> take_kind(Decoder& decoder) {
  static constexpr std::tuple<std::string_view, std::string_view, Kind> kinds[] = {
      {"shfl", "up", shuffle_up},          {"shfl", "down", shuffle_down},
      {"shfl", "bfly", shuffle_butterfly}, {"shfl", "idx", shuffle_index},
      {"vote", "all", vote_all},           {"vote", "any", vote_any},
      {"vote", "uni", vote_uniform},       {"vote", "ballot", ballot},
      {"match", "any", match_any},         {"match", "all", match_all},
      {"redux", "sync", reduction},        {"bar", "warp", warp_barrier},
      {"elect", "sync", election}};
  for (const auto& [base, modifier, kind] : kinds)
    if (decoder.opcode().base() == base && decoder.take(modifier)) {
      if (modifier != "sync" && !decoder.take("sync")) decoder.refuse();
      return kind;
    }
  return std::nullopt;
}

}  // namespace

std::optional<int> shuffled_lane(const Instruction& instruction, int lane, std::uint32_t selector,
                                 std::uint32_t clamp) {
  if (instruction.opcode->base() != "shfl") return std::nullopt;
  return partner_of(kind_of(instruction), lane, selector, clamp).first;
}

void complete_collectives(Execution& execution) {
  std::uint32_t kinds = 0;
  for (const Path& path : execution.warp->paths)
    if (path.wait == Wait::collective) kinds |= 1U << kind_of(path.point.instruction());
  if (kinds == 0) return;
  const Path current{execution.point(), execution.lanes};
  for (const int kind : Lanes(kinds)) complete(execution, kind, false);
  execution.focus(current);
}

bool abandon_collectives(Execution& execution) {
  Block& block = execution.block;
  for (Warp& warp : block.warps) {
    const auto stuck = std::ranges::find(warp.paths, Wait::collective, &Path::wait);
    if (stuck == warp.paths.end()) continue;
    execution.warp = &warp;
    execution.focus(*stuck);
    const Instruction& instruction = stuck->point.instruction();
    LaneMask mask = 0;
    for (const int lane : Lanes(stuck->lanes))
      mask |= execution[instruction.sources.back()].low[lane];
    std::optional<Step> other;
    for (const Path& path : warp.paths)
      if (&path != &*stuck && (path.lanes & mask) != 0)
        other = Step{path.point.site(), block.index, warp.index, path.lanes & mask};
    execution.tell(&Observer::on_mask_fault, execution.step(), MaskFault::never_arrives, mask,
                   other);
    complete(execution, kind_of(instruction), true);
    return true;
  }
  return false;
}

bool decode_collective(Decoder& decoder) {
  const ptx::Opcode& opcode = decoder.opcode();
  if (opcode.base() == "activemask") {
    decoder.emit({.execute = active_mask,
                  .results = {decoder.result(decoder.operand(0))},
                  .effects = {.self_contained = true}});
    return true;
  }
  const std::optional<Kind> kind = take_kind(decoder);
  if (!kind) return false;
  const std::size_t operands = kind == warp_barrier     ? 1
                               : kind == election       ? 2
                               : *kind <= shuffle_index ? 1 + shuffle_sources
                                                        : 3;
  Instruction instruction{.execute = collective, .effects = {.self_contained = true}};
  Collective detail{*kind};
  for (std::size_t i = kind == warp_barrier ? 0 : 1; i < operands; ++i)
    instruction.sources.push_back(decoder.source(decoder.operand(i)));
  if (kind != warp_barrier) {
    instruction.results = decoder.results(decoder.operand(0));
    if (kind != election) detail.bytes = decoder.type().bytes();
  }
  if (kind == reduction) {
    const std::initializer_list<std::string_view> names{"add", "min", "max", "and", "or", "xor"};
    const auto which = decoder.take_one_of(names);
    if (!which) decoder.refuse();
    const std::string name = std::string(names.begin()[*which]) + '.';
    detail.reduction =
        make_compute(ptx::Opcode(name + std::string(decoder.type().name)), 1, 2).arithmetic;
  }
  if (kind == warp_barrier) instruction.effects.orders = Distance::lanes;
  instruction.detail = detail;
  decoder.emit(std::move(instruction));
  return true;
}

}  // namespace kata::sim
