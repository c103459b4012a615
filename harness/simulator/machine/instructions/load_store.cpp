// ld and st, in every state space, and fences.
#include <cstring>

#include "simulator/machine/addressing.hpp"
#include "simulator/machine/instructions/families.hpp"

namespace kata::sim {
namespace {

void load(Execution& execution, const Instruction& instruction) {
  const std::size_t elements = instruction.results.size();
  LaneMask missed = execution.lanes;
  const std::uint64_t address = execution[instruction.sources[0]].lanes[first_lane(missed)];
  for (Targets targets(execution, instruction, AccessKind::load, instruction.bytes * elements);
       targets.next();) {
    if (targets.is_observed())
      execution.tell(&Observer::on_access, targets.access(instruction.ordering));
    for (std::size_t i = 0; i < elements; ++i)
      load_element(execution, targets, i * instruction.bytes, instruction.bytes,
                   instruction.is_signed, execution.target(instruction.results[i]));
    missed &= ~targets.lanes;
  }
  if (missed != 0)
    for (const Slot result : instruction.results)
      execution.write(execution.target(result), {}, missed);
  if (instruction.ordering.strong)
    execution.poll(address, execution[instruction.results[0]].lanes[first_lane(execution.lanes)]);
}

/// A kernel's argument is the same in every lane, and always defined.
void load_argument(Execution& execution, const Instruction& instruction) {
  std::uint64_t value = 0;
  std::memcpy(&value, execution.parameters.data + instruction.offset, instruction.bytes);
  LaneValues values;
  values.fill(extend(value, instruction.bytes, instruction.is_signed));
  execution.write(instruction.results[0], values);
}

LaneMask unchanged_lanes(const Execution& execution, const Instruction& instruction,
                         const Target& target) {
  LaneMask unchanged = target.lanes;
  for (std::size_t i = 1; i < instruction.sources.size(); ++i) {
    const LaneValues& values = execution[instruction.sources[i]].lanes;
    const std::byte* element = target.data + (i - 1) * instruction.bytes;
    for (const int lane : Lanes(unchanged)) {
      const std::byte* old = element + target.offsets[lane];
      const bool same = instruction.bytes == 4
                            ? std::memcmp(old, &values[lane], 4) == 0
                            : std::memcmp(old, &values[lane], instruction.bytes) == 0;
      if (!same) unchanged &= ~lane_bit(lane);
    }
  }
  return unchanged;
}

void store(Execution& execution, const Instruction& instruction) {
  const std::size_t elements = instruction.sources.size() - 1;
  for (Targets targets(execution, instruction, AccessKind::store, instruction.bytes * elements);
       targets.next();) {
    if (targets.is_observed()) {
      Access access = targets.access(instruction.ordering);
      access.unchanged = unchanged_lanes(execution, instruction, targets);
      std::array<const LaneValues*, 4> values{};
      for (std::size_t i = 0; i < elements; ++i)
        values[i] = &execution[instruction.sources[i + 1]].lanes;
      access.values = std::span(values).first(elements);
      execution.tell(&Observer::on_access, access);
      if (targets.region->space == Space::global)
        execution.changed_global_memory |= access.unchanged != targets.lanes;
    }
    for (std::size_t i = 0; i < elements; ++i)
      store_element(execution, targets, i * instruction.bytes, instruction.bytes,
                    execution[instruction.sources[i + 1]]);
  }
}

void fence(Execution& execution, const Instruction& instruction) {
  execution.tell(&Observer::on_fence, execution.step(), instruction.ordering.block_scope);
}

void do_nothing(Execution& /*execution*/, const Instruction& /*instruction*/) {}

/// A scalar argument or return value of a call is kept in a register.
bool decode_scalar_parameter(Decoder& decoder, bool is_load) {
  const ptx::Operand& address = decoder.operand(is_load ? 1 : 0);
  const Parameter* parameter = decoder.find_parameter(address.name);
  if (parameter == nullptr || parameter->local_size > 0) return false;
  if (address.value != 0) decoder.refuse();
  decoder.emit(is_load
                   ? make_move(decoder.result(decoder.operand(0)), parameter->slot, decoder.type())
                   : make_move(parameter->slot, decoder.source(decoder.operand(1), decoder.type()),
                               *ptx::find_type("b64")));
  return true;
}

}  // namespace

Ordering ordering_of(const ptx::Opcode& opcode) {
  const bool releases = opcode.has("release") || opcode.has("acq_rel");
  return {.is_volatile = opcode.has("volatile"),
          .strong = releases || opcode.has("relaxed") || opcode.has("acquire"),
          .releases = releases,
          .block_scope = opcode.has("cta"),
          .system_scope = opcode.has("sys"),
          .compare_and_swap = opcode.has("cas")};
}

bool decode_load_store(Decoder& decoder) {
  const ptx::Opcode& opcode = decoder.opcode();
  const std::string& base = opcode.base();
  if (base == "membar" || base == "fence") {
    decoder.emit({.execute = fence, .ordering = ordering_of(opcode)});
    return true;
  }
  if (base == "prefetch" || base == "prefetchu" || base == "applypriority" || base == "nanosleep" ||
      base == "pmevent" || base == "createpolicy") {
    decoder.emit({.execute = do_nothing});
    return true;
  }
  const bool is_load = base == "ld" || base == "ldu";
  if (!is_load && base != "st") return false;
  if (opcode.has("async") || opcode.has("bulk")) decoder.refuse();
  if (decoder.space() == Space::param && decode_scalar_parameter(decoder, is_load)) return true;

  const ptx::Type type = decoder.type();
  const ptx::Operand& address = decoder.operand(is_load ? 1 : 0);
  const std::vector<Slot> values =
      is_load ? decoder.results(decoder.operand(0)) : decoder.sources(decoder.operand(1), type);
  if (values.size() > 4 || !std::has_single_bit(values.size())) decoder.refuse();
  Instruction instruction = decoder.access(is_load ? load : store, address, decoder.space());
  std::vector<Slot>& operands = is_load ? instruction.results : instruction.sources;
  operands.insert(operands.end(), values.begin(), values.end());
  instruction.bytes = type.bytes();
  instruction.is_signed = type.kind == ptx::Type::Kind::signed_int;
  instruction.ordering = ordering_of(opcode);
  if (const auto offset = decoder.find_argument(address, type.bytes());
      offset && is_load && values.size() == 1) {
    instruction.execute = load_argument;
    instruction.offset = static_cast<std::int64_t>(*offset);
  }
  decoder.emit(std::move(instruction));
  return true;
}

}  // namespace kata::sim
