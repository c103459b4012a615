// ld and st, in every state space.

#include <algorithm>

#include "simulator/machine/addressing.hpp"
#include "simulator/machine/instructions/families.hpp"

namespace kata::sim {
namespace {

constexpr std::size_t most_elements = 4;

/// Arrays in unoptimised code live in local memory, and mostly every lane uses the same element.
[[gnu::always_inline]] inline std::optional<std::size_t> common_stack_place(
    const Execution& execution, const Instruction& instruction) {
  const std::uint64_t address = execution[instruction.sources[0]][first_lane(execution.lanes)];
  if (layout::tag_of(address) != layout::local_tag || instruction.memory.space == Space::shared)
    return std::nullopt;
  return find_stack_place(execution, instruction, instruction.memory.element.bytes);
}

// In a unity build the compiler would otherwise leave the vector loops of its addressing as calls.
template <std::size_t Elements>
[[gnu::flatten]] void load(Execution& execution, const Instruction& instruction) {
  std::array<Register*, Elements> results;
  for (std::size_t i = 0; i < Elements; ++i) results[i] = &execution.target(instruction.results[i]);
  const ValueType element = instruction.memory.element;
  if (const auto place = Elements == 1 ? common_stack_place(execution, instruction) : std::nullopt)
    if (load_stack_words(execution, *place, execution.lanes, element, *results[0])) return;
  LaneMask missed = execution.lanes;
  for (Targets targets(execution, instruction, AccessKind::load, element.bytes * Elements);
       targets.next();) {
    targets.load(results, element);
    missed &= ~targets.lanes();
  }
  if (missed != 0) [[unlikely]]
    for (Register* result : results) execution.write(*result, {}, missed);
}

/// A load by which a thread may be waiting for another.
template <Handler plain_load>
void load_signal(Execution& execution, const Instruction& instruction) {
  if (reaches_global(execution, instruction) && !execution.take_floor()) return;
  const int first = first_lane(execution.lanes);
  const std::uint64_t address = execution[instruction.sources[0]].low[first];
  plain_load(execution, instruction);
  if (!instruction.memory.ordering.strong) return;
  const std::uint64_t value = execution[instruction.results[0]][first];
  execution.poll(address, extend(value, instruction.memory.element.bytes, false));
}

template <Handler plain_load>
void load_read_only(Execution& execution, const Instruction& instruction) {
  check_space(execution, instruction, false);
  plain_load(execution, instruction);
}

[[gnu::flatten]] void store(Execution& execution, const Instruction& instruction) {
  const std::size_t elements = instruction.sources.size() - 1;
  std::array<const Register*, most_elements> values;
  for (std::size_t i = 0; i < elements; ++i) values[i] = &execution[instruction.sources[i + 1]];
  const ValueType element = instruction.memory.element;
  if (const auto place = elements == 1 ? common_stack_place(execution, instruction) : std::nullopt)
    if (store_stack_words(execution, *place, execution.lanes, element, *values[0])) return;
  for (Targets targets(execution, instruction, AccessKind::store, element.bytes * elements);
       targets.next();)
    targets.store(std::span(values).first(elements), element);
}

template <bool IsDouble>
void store_floats(Execution& execution, const Instruction& instruction) {
  store(execution, instruction);
  const std::uint64_t address = execution[instruction.sources[0]][first_lane(execution.lanes)];
  if (layout::tag_of(address) != 0 || instruction.memory.space == Space::shared) return;
  namespace hn = simd::hn;
  const auto magnitude = hn::Set(simd::words, INT32_MAX);
  const auto infinity = hn::Set(simd::words, IsDouble ? 0x7ff0'0000 : 0x7f80'0000);
  for (const Slot slot : std::span(instruction.sources).subspan(1)) {
    const Register& value = execution[slot];
    const LaneMask nans = simd::lanes_where([&](int first) {
      const auto top = simd::load(IsDouble ? &value.high : &value.low, first);
      return hn::Gt(hn::And(top, magnitude), infinity);
    });
    if (const LaneMask which = nans & execution.lanes & ~value.undefined) [[unlikely]]
      execution.tell(&Observer::on_nan_store, execution.step(which));
  }
}

Handler store_for(const ptx::Type& type) {
  if (type.name == "f32") return store_floats<false>;
  return type.name == "f64" ? store_floats<true> : store;
}

template <Handler plain_load>
Handler load_for(bool signals, bool is_read_only) {
  return signals ? load_signal<plain_load> : is_read_only ? load_read_only<plain_load> : plain_load;
}

Handler load_for(std::size_t elements, bool signals, bool is_read_only) {
  if (elements == 1) return load_for<load<1>>(signals, is_read_only);
  return elements == 2 ? load_for<load<2>>(signals, is_read_only)
                       : load_for<load<4>>(signals, is_read_only);
}

/// A scalar argument or return value of a call is kept in a register.
bool decode_scalar_parameter(Decoder& decoder, bool is_load) {
  const ptx::Operand& address = decoder.operand(is_load ? 1 : 0);
  const Passed* parameter = decoder.find_parameter(address.name);
  if (parameter == nullptr || parameter->area) return false;
  if (address.value != 0) decoder.refuse();
  const ptx::Type type = decoder.type();
  if (is_load) {
    const Slot result = decoder.result(decoder.operand(0));
    decoder.emit(make_move(result, parameter->slot, type, decoder.bits_of(result)));
  } else {
    decoder.emit(
        make_move(parameter->slot, decoder.source(decoder.operand(1), type), type.bits > 32));
  }
  return true;
}

}  // namespace

bool decode_load_store(Decoder& decoder) {
  const bool is_load = decoder.opcode().is_any({"ld", "ldu"});
  if (!is_load && decoder.opcode().base() != "st") return false;
  const Space space = decoder.take_space();
  if (space == Space::param && decode_scalar_parameter(decoder, is_load)) return true;

  const ptx::Type type = decoder.type();
  const ptx::Operand& address = decoder.operand(is_load ? 1 : 0);
  const std::vector<Slot> values =
      is_load ? decoder.results(decoder.operand(0)) : decoder.sources(decoder.operand(1), type);
  if (values.size() != (decoder.take("v4") ? 4 : decoder.take("v2") ? 2 : 1)) decoder.refuse();
  const bool is_read_only = is_load && decoder.take("nc");
  decoder.take_cache_hints();
  const Ordering ordering = decoder.take_ordering();
  const auto is_wide = [&](Slot slot) { return decoder.bits_of(slot) > 32; };
  const ValueType element{static_cast<std::uint8_t>(type.bytes()),
                          type.kind == ptx::Type::Kind::signed_int,
                          is_load ? std::ranges::any_of(values, is_wide) : type.bits > 32};

  if (const auto offset = decoder.find_argument(address, type.bytes());
      offset && is_load && values.size() == 1) {
    Instruction read = make_launch_value({.place = *offset, .element = element});
    read.results = values;
    decoder.emit(std::move(read));
    return true;
  }
  Instruction instruction = decoder.access(
      is_load ? load_for(values.size(), ordering.signals(), is_read_only) : store_for(type),
      address, space);
  std::vector<Slot>& operands = is_load ? instruction.results : instruction.sources;
  operands.insert(operands.end(), values.begin(), values.end());
  instruction.role = is_load ? Role::load : Role::store;
  instruction.memory.element = element;
  instruction.memory.ordering = ordering;
  instruction.effects = {.writes_at_address = !is_load,
                         .orders = ordering.releases ? reach_of(ordering) : Distance::none};
  decoder.emit(std::move(instruction));
  return true;
}

}  // namespace kata::sim
