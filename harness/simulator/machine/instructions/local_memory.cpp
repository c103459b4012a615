// The frame's own memory: its addresses, accesses at fixed places, and alloca. A function that
// allocates has an arena in its frame, and a register that says how much of it each lane has taken.

#include <bit>

#include "simulator/machine/address_layout.hpp"
#include "simulator/machine/addressing.hpp"
#include "simulator/machine/instructions/families.hpp"

namespace kata::sim {
namespace {

std::uint64_t local_address_of(const Execution& execution, const LocalPlace& place) {
  const std::uint64_t start = execution.frame->first_local + place.area.start + place.start;
  return place.offset + (place.variable == 0 ? layout::local_address(0, 0) + start
                                             : layout::local_address(place.variable, start));
}

void address_local(Execution& execution, const Instruction& instruction) {
  execution.fill(instruction.results[0], local_address_of(execution, instruction.as<LocalPlace>()));
}

void forget_locals(Execution& execution, const Instruction& instruction) {
  const auto& area = instruction.as<LocalArea>();
  execution.warp->stack.forget(execution.frame->first_local + area.start, area.bytes,
                               execution.lanes);
}

/// Element by element, so each that is not plain words takes the general way on its own.
template <AccessKind kind>
void access_local(Execution& execution, const Instruction& instruction) {
  constexpr bool loads = kind == AccessKind::load;
  const auto& place = instruction.as<LocalPlace>();
  const ValueType element = instruction.memory.element;
  const std::size_t first = execution.frame->first_local + place.in_frame();
  std::int64_t skip = 0;
  for (const Slot slot : loads ? instruction.results : instruction.sources) {
    const std::int64_t at = std::exchange(skip, skip + element.bytes);
    if (loads ? load_stack_words(execution, first + at, execution.lanes, element,
                                 execution.target(slot))
              : store_stack_words(execution, first + at, execution.lanes, element, execution[slot]))
      continue;
    Values address;
    address.fill(local_address_of(execution, place));
    Targets targets(execution, address, at, Space::local, execution.lanes, kind, element.bytes, 1);
    if (!targets.next()) continue;
    if constexpr (loads)
      targets.load(std::array{&execution.target(slot)}, element);
    else
      targets.store(std::array{&execution[slot]}, element);
  }
}

struct Allocation {
  std::uint32_t alignment = 0;
};

/// The sources are the size, the bytes taken, and the arena's address.
void allocate_on_stack(Execution& execution, const Instruction& instruction) {
  if (!execution.take_floor()) return;  // Each size gets a name that all blocks share.
  require_defined(execution, instruction.sources[0], Use::address);
  const Register& taken = execution[instruction.sources[1]];
  LaneValues addresses{}, ends{};
  for (const int lane : Lanes(execution.lanes)) {
    const std::uint64_t size = execution[instruction.sources[0]][lane];
    const std::uint64_t arena = layout::local_offset(execution[instruction.sources[2]][lane]);
    const bool is_first = (taken.undefined & lane_bit(lane)) != 0;
    const std::uint64_t start =
        align_up(is_first ? 0 : taken[lane], instruction.as<Allocation>().alignment);
    if (start > layout::arena_bytes || size > layout::arena_bytes - start)
      execution.halt(
          Halt::Reason::unsupported,
          "an `alloca` of more than " + std::to_string(layout::arena_bytes) + " bytes in one call");
    const std::uint64_t variable = execution.frame->function->program->identify_allocation(size);
    addresses[lane] = layout::local_address(variable, arena + start);
    ends[lane] = start + size;
  }
  execution.write(instruction.results[0], addresses);
  execution.write(instruction.results[1], ends);
}

}  // namespace

Instruction make_local_address(const LocalPlace& place) {
  return {.execute = address_local, .role = Role::local_address, .detail = place};
}

Instruction make_local_access(const Instruction& access, const LocalPlace& place) {
  const bool loads = access.role == Role::load;
  return {.execute = loads ? access_local<AccessKind::load> : access_local<AccessKind::store>,
          .results = access.results,
          .sources = {access.sources.begin() + 1, access.sources.end()},
          .role = loads ? Role::local_load : Role::local_store,
          .memory = {.space = Space::local, .element = access.memory.element},
          .detail = place};
}

Instruction make_forget_locals(const LocalArea& area) {
  return {.execute = forget_locals, .role = Role::forget_locals, .detail = area};
}

bool decode_stack(Decoder& decoder) {
  if (!decoder.opcode().is_any({"alloca", "stacksave", "stackrestore"})) return false;
  const std::string& base = decoder.opcode().base();
  const Passed& arena = decoder.arena();
  if (base == "stacksave") {
    decoder.emit(make_move(decoder.result(decoder.operand(0)), arena.slot));
  } else if (base == "stackrestore") {
    decoder.emit(make_move(arena.slot, decoder.source(decoder.operand(0))));
  } else {
    const std::uint64_t alignment = decoder.operand_count() > 2 ? decoder.operand(2).value : 8;
    if (!std::has_single_bit(alignment) || alignment > layout::arena_bytes) decoder.refuse();
    decoder.emit({.execute = allocate_on_stack,
                  .results = {decoder.result(decoder.operand(0)), arena.slot},
                  .sources = {decoder.source(decoder.operand(1)), arena.slot,
                              decoder.emit_helper(make_local_address({*arena.area}))},
                  .detail = Allocation{static_cast<std::uint32_t>(alignment)}});
  }
  return true;
}

}  // namespace kata::sim
