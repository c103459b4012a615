// atom and red. Lanes take their turns in order.

#include <cstring>

#include "simulator/machine/addressing.hpp"
#include "simulator/machine/instructions/families.hpp"
#include "simulator/machine/update.hpp"

namespace kata::sim {
namespace {

/// Nobody waits for the result, so it can join the block's other writes.
void defer(Execution& execution, const Instruction& instruction, const Targets& targets) {
  const Access& access = targets.access;
  const Values& operands = execution[instruction.sources[1]];
  std::array<std::byte, sizeof(Values)> packed;
  for (const int lane : Lanes(access.size == 4 ? 0 : access.step.lanes)) {
    const std::uint64_t operand = operands[lane];
    std::memcpy(&packed[lane * access.size], &operand, access.size);
  }
  execution.write_global(
      access, targets.is_contested(),
      access.size == 4 ? reinterpret_cast<const std::byte*>(&operands.low) : packed.data(), nullptr,
      &instruction);
}

/// Returns whether it changed anything.
template <class Number>
bool update_now(Execution& execution, const Instruction& instruction, Targets& targets,
                Register& old) {
  const auto& update = instruction.as<Update>();
  const Access& access = targets.access;
  Region* region = access.region;
  const bool in_shared = region && region->space == Space::shared;
  const bool is_plain = region && region->states->all_defined();
  const Values &operands = execution[instruction.sources[1]],
               &swapped_in = execution[instruction.sources.back()];
  bool changed = false;
  LaneMask equal = 0, differing = 0;
  for (const int lane : Lanes(targets.lanes())) {
    const std::uint64_t offset = access.offset(lane);
    Number before = 0;
    if (is_plain) {
      std::memcpy(&before, region->data + offset, sizeof before);
    } else {
      std::array<ByteState, sizeof before> states;
      targets.read(lane, reinterpret_cast<std::byte*>(&before), states.data());
      const Taint taint = targets.taint_in(lane, states.data(), {sizeof before});
      if (update.kind == Update::Kind::exchange)
        set_taint(old, lane, taint);
      else if (taint.bytes != 0 && update.needs_old())
        report_use(execution, taint.origin, lane, Use::store);
    }
    const Number after = update.apply(before, Number(operands[lane]), in_shared, swapped_in[lane]);
    old.set(lane, before);
    if (before == Number(operands[lane])) equal |= lane_bit(lane);
    if (after != before) differing |= lane_bit(lane);
    if (region == nullptr) {
      const std::array<ByteState, sizeof after> defined{};
      execution.warp->stack.write(lane, offset, sizeof after,
                                  reinterpret_cast<const std::byte*>(&after), defined.data());
      continue;
    }
    std::memcpy(region->data + offset, &after, sizeof after);
    if (!is_plain) changed |= region->states->define(offset, sizeof after);
  }
  changed |= differing != 0;
  if (region == nullptr || in_shared) return changed;
  if (changed) {
    ++region->version;
    execution.changed_global_memory = true;
  }
  if (update.kind == Update::Kind::swap_if_equal && equal != 0) {
    Step step = access.step;
    step.lanes = equal;
    execution.tell_of_swap(step, differing);
  }
  return changed;
}

void atomic(Execution& execution, const Instruction& instruction) {
  const Update::Kind kind = instruction.as<Update>().kind;
  const bool swaps = kind == Update::Kind::swap_if_equal;
  const bool talks = swaps || !instruction.results.empty();
  if (talks && reaches_global(execution, instruction) && !execution.take_floor()) return;
  const int bytes = instruction.memory.element.bytes;
  if (bytes >= 4 && !swaps && kind != Update::Kind::exchange)
    require_defined(execution, instruction.sources[1], Use::store);

  Register old;
  const int first = first_lane(execution.lanes);
  const std::uint64_t address = execution[instruction.sources[0]].low[first];
  bool changed = false;
  for (Targets targets(execution, instruction, AccessKind::atomic, bytes); targets.next();) {
    const Region* region = targets.access.region;
    if (region == nullptr) check_space(execution, instruction, true);
    if (region && region->space == Space::param) continue;
    if (region && execution.block.operations_in_flight > 0)
      check_against_operations(execution, targets.access);
    if (!talks && region && region->space == Space::global) {
      defer(execution, instruction, targets);
      continue;
    }
    if (region) execution.tell(targets.access);
    changed |= (bytes == 4   ? update_now<std::uint32_t>
                : bytes == 8 ? update_now<std::uint64_t>
                             : update_now<std::uint16_t>)(execution, instruction, targets, old);
  }
  if (instruction.results.empty()) return;
  if (!changed) execution.poll(address, old[first]);
  copy_register(execution, execution.target(instruction.results[0]), old);
}

}  // namespace

Update update_named(std::string_view name, const ptx::Type& type) {
  using enum Update::Kind;
  if (name == "exch") return {exchange};
  if (name == "cas") return {swap_if_equal};
  if (name == "inc") return {increment};
  if (name == "dec") return {decrement};
  const Update::Kind kind = name != "add"                            ? other
                            : type.kind != ptx::Type::Kind::floating ? add
                            : type.name == "f32"                     ? add_float
                            : type.name == "f64"                     ? add_double
                                                                     : other;
  const ptx::Opcode opcode(std::string(name) + '.' + std::string(type.name));
  return {kind, make_compute(opcode, 1, 2).arithmetic};
}

Update take_update(Decoder& decoder, const ptx::Type& type) {
  decoder.take("noftz");
  for (const char* name : {"exch", "cas", "inc", "dec", "add", "min", "max", "and", "or", "xor"})
    if (decoder.take(name)) return update_named(name, type);
  decoder.refuse();
}

bool decode_atomic(Decoder& decoder) {
  if (!decoder.opcode().is_any({"atom", "red"})) return false;
  const ptx::Type type = decoder.type();
  if (type.bits < 16) decoder.refuse();
  const std::size_t address = decoder.opcode().base() == "atom" ? 1 : 0;
  Instruction instruction = decoder.access(atomic, decoder.operand(address), decoder.take_space());
  const Update update = take_update(decoder, type);
  decoder.take("L2::cache_hint");
  instruction.role = Role::atomic;
  instruction.detail = update;
  instruction.memory.element.bytes = type.bytes();
  Ordering& ordering = instruction.memory.ordering = decoder.take_ordering();
  ordering.strong = true;
  ordering.compare_and_swap = update.kind == Update::Kind::swap_if_equal;
  instruction.effects = {.writes_at_address = true,
                         .orders = ordering.releases ? reach_of(ordering) : Distance::none};
  // Each element of a vector is an atomic of its own.
  const std::vector<Slot> operands = decoder.sources(decoder.operand(address + 1), type);
  const auto results = address == 1 ? decoder.results(decoder.operand(0)) : std::vector<Slot>();
  if (operands.size() > 1 && !decoder.take("v" + std::to_string(operands.size()))) decoder.refuse();
  for (std::size_t element = 0; element < operands.size(); ++element) {
    Instruction single = instruction;
    single.memory.offset += std::int64_t(element) * type.bytes();
    single.sources.push_back(operands[element]);
    if (ordering.compare_and_swap)
      single.sources.push_back(decoder.source(decoder.operand(address + 2), type));
    if (element < results.size()) single.results = {results[element]};
    decoder.emit(std::move(single));
  }
  return true;
}

}  // namespace kata::sim
