// alloca, stacksave and stackrestore. A function that allocates has an arena in its frame, and a
// register that says how much of it each lane has taken.
#include "simulator/machine/address_layout.hpp"
#include "simulator/machine/definedness.hpp"
#include "simulator/machine/instructions/families.hpp"

namespace kata::sim {
namespace {

/// The sources are the size and the bytes taken. `offset` is the arena's, `variant` the alignment.
void allocate_on_stack(Execution& execution, const Instruction& instruction) {
  require_defined(execution, instruction.sources[0], Use::address);
  const Register& taken = execution[instruction.sources[1]];
  const std::uint64_t arena = execution.frame->first_local + instruction.offset;
  LaneValues addresses{}, ends{};
  for (const int lane : Lanes(execution.lanes)) {
    const std::uint64_t size = execution[instruction.sources[0]].lanes[lane];
    const bool is_first = (taken.undefined & lane_bit(lane)) != 0;
    const std::uint64_t start = align_up(is_first ? 0 : taken.lanes[lane], instruction.variant);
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

bool decode_stack(Decoder& decoder) {
  if (!decoder.opcode().is_any({"alloca", "stacksave", "stackrestore"})) return false;
  const std::string& base = decoder.opcode().base();
  const Parameter& arena = decoder.arena();
  if (base == "stacksave") {
    decoder.emit(make_move(decoder.result(decoder.operand(0)), arena.slot, decoder.type()));
  } else if (base == "stackrestore") {
    decoder.emit(make_move(arena.slot, decoder.source(decoder.operand(0)), decoder.type()));
  } else {
    const std::uint64_t alignment = decoder.operand_count() > 2 ? decoder.operand(2).value : 8;
    if (!std::has_single_bit(alignment) || alignment > layout::arena_bytes) decoder.refuse();
    decoder.emit({.execute = allocate_on_stack,
                  .results = {decoder.result(decoder.operand(0)), arena.slot},
                  .sources = {decoder.source(decoder.operand(1)), arena.slot},
                  .offset = arena.local_offset,
                  .variant = static_cast<std::uint32_t>(alignment)});
  }
  return true;
}

}  // namespace kata::sim
