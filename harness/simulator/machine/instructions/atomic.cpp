// atom and red. Lanes take their turns in order.
#include <bit>
#include <cmath>
#include <cstring>

#include "simulator/machine/addressing.hpp"
#include "simulator/machine/instructions/families.hpp"

namespace kata::sim {
namespace {

enum Operation : std::uint8_t {
  arithmetic,
  add_float,
  add_double,
  exchange,
  swap_if_equal,
  increment,
  decrement
};

std::uint64_t combine(const Arithmetic& with, std::uint64_t old, std::uint64_t operand) {
  LaneValues a{old}, b{operand};
  with.compute({.results = {&a}, .sources = {&a, &b}, .lanes = 1, .mode = with.mode});
  return a[0];
}

std::uint64_t update(const Execution& execution, const Instruction& instruction, int lane,
                     std::uint64_t old, bool in_shared) {
  const std::uint64_t operand =
      extend(execution[instruction.sources[1]].lanes[lane], instruction.bytes, false);
  switch (instruction.variant) {
    case exchange:
      return operand;
    case swap_if_equal:
      return old == operand ? execution[instruction.sources[2]].lanes[lane] : old;
    case increment:
      return old >= operand ? 0 : old + 1;
    case decrement:
      return old == 0 || old > operand ? operand : old - 1;
    case add_float: {
      // Only the adder in front of global memory flushes subnormals.
      static const Arithmetic flushing = *find_arithmetic(ptx::Opcode("add.ftz.f32"), 1, 2);
      return combine(in_shared ? instruction.arithmetic : flushing, old, operand);
    }
    case add_double:
      // That adder also passes on a signalling NaN as it is.
      for (const std::uint64_t term : {operand, old})
        if (!in_shared && std::isnan(std::bit_cast<double>(term))) return term;
      [[fallthrough]];
    default:
      return combine(instruction.arithmetic, old, operand);
  }
}

void atomic(Execution& execution, const Instruction& instruction) {
  const int bytes = instruction.bytes;
  for (std::size_t i = 1; i < instruction.sources.size() && bytes >= 4; ++i)
    if (instruction.variant != exchange && instruction.variant != swap_if_equal)
      require_defined(execution, instruction.sources[i], Use::store);

  Register old;
  const int first = first_lane(execution.lanes);
  const std::uint64_t address = execution[instruction.sources[0]].lanes[first];
  bool changed = false;
  for (Targets targets(execution, instruction, AccessKind::atomic, bytes); targets.next();) {
    if (targets.is_observed())
      execution.tell(&Observer::on_access, targets.access(instruction.ordering));
    const bool in_shared = targets.region && targets.region->space == Space::shared;
    const LaneMask lanes = targets.lanes;
    for (const int lane : Lanes(lanes)) {
      targets.lanes = lane_bit(lane);
      load_element(execution, targets, 0, bytes, false, old);
      if (const Taint taint = taint_of(execution, old, lane);
          taint.bytes != 0 && instruction.variant != exchange) {
        report_use(execution, taint.origin, lane, Use::store);
        set_taint(old, lane, {});
      }
      const std::uint64_t value =
          extend(update(execution, instruction, lane, old.lanes[lane], in_shared), bytes, false);
      std::memcpy(targets.data + targets.offsets[lane], &value, bytes);
      std::memset(targets.state + targets.offsets[lane], byte_defined, bytes);
      changed |= value != old.lanes[lane];
      execution.changed_global_memory |= value != old.lanes[lane] && !in_shared;
    }
  }
  if (!changed) execution.poll(address, old.lanes[first]);
  if (!instruction.results.empty())
    copy_register(execution, execution.target(instruction.results[0]), old);
}

}  // namespace

bool decode_atomic(Decoder& decoder) {
  const ptx::Opcode& opcode = decoder.opcode();
  if (opcode.base() != "atom" && opcode.base() != "red") return false;
  const ptx::Type type = decoder.type();
  const std::size_t address = opcode.base() == "atom" ? 1 : 0;

  Instruction instruction = decoder.access(atomic, decoder.operand(address), decoder.space());
  instruction.bytes = type.bytes();
  instruction.ordering = ordering_of(opcode);
  instruction.ordering.strong = true;
  instruction.variant = opcode.has("exch")   ? exchange
                        : opcode.has("cas")  ? swap_if_equal
                        : opcode.has("inc")  ? increment
                        : opcode.has("dec")  ? decrement
                        : type.name == "f32" ? add_float
                        : type.name == "f64" ? add_double
                                             : arithmetic;
  if (instruction.variant < exchange) {
    for (const std::string name : {"add", "min", "max", "and", "or", "xor"})
      if (opcode.has(name))
        instruction.arithmetic =
            make_compute(ptx::Opcode(name + '.' + std::string(type.name)), 1, 2).arithmetic;
    if (instruction.arithmetic.compute == nullptr) decoder.refuse();
  }
  for (std::size_t i = 1; i <= (instruction.variant == swap_if_equal ? 2 : 1); ++i)
    instruction.sources.push_back(decoder.source(decoder.operand(address + i), type));
  if (address == 1) instruction.results = {decoder.result(decoder.operand(0))};
  decoder.emit(std::move(instruction));
  return true;
}

}  // namespace kata::sim
