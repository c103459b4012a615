#include "simulator/machine/definedness.hpp"

#include <bit>
#include <optional>

namespace kata::sim {
namespace {

using Bytes = std::optional<unsigned>;  // Empty: the result is computed from undefined bytes.

struct Input {
  std::uint64_t value = 0;
  Taint taint;
  bool is_computed = false;  ///< Its undefined bytes are no plain copy.
};
using Inputs = std::array<Input, std::tuple_size_v<decltype(ArithmeticOperands::sources)>>;

/// `and` and `or`: a defined byte of `other` decides the result's byte, or lets `value`'s through.
Bytes combine(const Input& value, const Input& other, const Computation& computation) {
  const ptx::Type& type = computation.type;
  const bool is_and = computation.byte_flow == ByteFlow::mask;
  if (type.kind == ptx::Type::Kind::predicate)
    return other.taint.bytes == 0 && (other.value & 1) != is_and ? Bytes(0) : Bytes();
  const std::uint64_t passes = extend(is_and ? other.value : ~other.value, type.bytes(), false);
  // A mask that clears one run of bits is how a bit-field is written, next to unset neighbours.
  const std::uint64_t cleared = extend(~passes, type.bytes(), false);
  const bool writes_field = is_and && !value.is_computed && cleared != 0 &&
                            2 * std::popcount(passes) >= type.bits &&
                            std::has_single_bit((cleared >> std::countr_zero(cleared)) + 1);
  unsigned undefined = 0;
  for (int byte = 0; byte < type.bytes(); ++byte) {
    if ((value.taint.bytes >> byte & 1) == 0) continue;
    const unsigned mask = passes >> 8 * byte & 0xff;
    if ((other.taint.bytes >> byte & 1) != 0) return {};
    if (mask == 0xff) undefined |= 1U << byte;
    if (mask != 0xff && mask != 0 && !writes_field && computation.byte_flow != ByteFlow::set_bits)
      return {};
  }
  return undefined;
}

bool is_whole_bytes(const Input& bits) { return bits.taint.bytes == 0 && bits.value % 8 == 0; }
unsigned bytes_in(const Input& bits) { return std::min<std::uint32_t>(bits.value, 64) / 8; }

Bytes moved_bytes(const Computation& computation, const Inputs& in) {
  const ptx::Type& type = computation.type;
  const bool is_signed = type.kind == ptx::Type::Kind::signed_int;
  const unsigned first = extend(in[0].taint, type.bytes(), is_signed).bytes;
  switch (computation.byte_flow) {
    case ByteFlow::convert:
      return extend(Taint{static_cast<std::uint8_t>(first)}, computation.result_bytes, false).bytes;
    case ByteFlow::select:
      return in[2].taint.bytes != 0 ? Bytes() : Bytes(in[(in[2].value & 1) ? 0 : 1].taint.bytes);
    case ByteFlow::mask:
    case ByteFlow::merge:
    case ByteFlow::set_bits: {
      const Bytes a = in[0].taint.bytes ? combine(in[0], in[1], computation) : 0;
      const Bytes b = in[1].taint.bytes ? combine(in[1], in[0], computation) : 0;
      return a && b ? Bytes(*a | *b) : Bytes();
    }
    case ByteFlow::shift_left:
      // Reading a bit-field shifts its unset neighbours out at the top.
      if (in[1].taint.bytes == 0 && 8 * std::countr_zero(first) + (in[1].value & UINT32_MAX) >=
                                        static_cast<unsigned>(type.bits))
        return 0;
      if (!is_whole_bytes(in[1])) return {};
      return first << bytes_in(in[1]) & ((1U << type.bytes()) - 1);
    case ByteFlow::shift_right:
      return is_whole_bytes(in[1]) ? Bytes(first >> bytes_in(in[1])) : Bytes();
    case ByteFlow::permute: {
      if (in[2].taint.bytes != 0) return {};
      const unsigned both = (first & 15) | (in[1].taint.bytes & 15) << 4;
      unsigned undefined = 0;
      for (int byte = 0; byte < 4; ++byte)
        undefined |= (both >> (in[2].value >> 4 * byte & 7) & 1) << byte;
      return undefined;
    }
    case ByteFlow::extract:
      if (!is_whole_bytes(in[1]) || !is_whole_bytes(in[2])) return {};
      return first >> bytes_in(in[1]) & ((1U << bytes_in(in[2])) - 1);
    case ByteFlow::insert: {
      if (!is_whole_bytes(in[2]) || !is_whole_bytes(in[3])) return {};
      const unsigned field = ((1U << bytes_in(in[3])) - 1) << bytes_in(in[2]);
      return (first << bytes_in(in[2]) & field) | (in[1].taint.bytes & ~field);
    }
    case ByteFlow::funnel_left:
    case ByteFlow::funnel_right: {
      if (!is_whole_bytes(in[2]) || bytes_in(in[2]) > 3) return {};
      const unsigned both = (first & 15) | (in[1].taint.bytes & 15) << 4, by = bytes_in(in[2]);
      return both >> (computation.byte_flow == ByteFlow::funnel_left ? 4 - by : by) & 15;
    }
    default:
      return {};
  }
}

/// The bytes of `lop3`'s result that could change with its undefined inputs.
unsigned swayed_bytes(const Inputs& in) {
  unsigned bytes = 0;
  for (int bit = 0; bit < 32; ++bit) {
    unsigned row = 0, unknown = 0;
    for (int i = 0; i < 3; ++i) {
      row = 2 * row + (in[i].value >> bit & 1);
      unknown = 2 * unknown + (in[i].taint.bytes >> bit / 8 & 1);
    }
    for (unsigned flips = unknown; flips != 0; flips = (flips - 1) & unknown)
      bytes |= ((in[3].value >> row ^ in[3].value >> (row ^ flips)) & 1) << bit / 8;
  }
  return bytes;
}

/// The bytes of a result that arithmetic on these inputs leaves undefined.
unsigned spoilt_bytes(const Computation& computation, const Inputs& in) {
  const auto half = [](unsigned sources, unsigned bytes) { return sources != 0 ? bytes : 0; };
  constexpr unsigned lower = 0b0011, upper = 0b1100;
  const unsigned all = in[0].taint.bytes | in[1].taint.bytes | in[2].taint.bytes;
  if (computation.type.kind == ptx::Type::Kind::predicate) return 0xff;
  switch (computation.byte_flow) {
    case ByteFlow::mask:
    case ByteFlow::merge:
    case ByteFlow::exclusive_or:
      return all;
    case ByteFlow::look_up:
      return swayed_bytes(in);
    case ByteFlow::carries:
      return all | -all;
    case ByteFlow::halves:
      return half(all & upper, upper) | half(all & lower, lower);
    case ByteFlow::pair_up:
      return half(in[0].taint.bytes, upper) | half(in[1].taint.bytes, lower);
    default:
      return 0xff;
  }
}

/// CUB makes an exclusive sum of integers by taking each input off its inclusive sum again.
bool cancels_out(const Instruction& instruction, const Inputs& in) {
  return instruction.in_toolkit && in[1].taint.bytes != 0 && in[0].is_computed &&
         in[0].taint.bytes != 0 && instruction.opcode->base() == "sub" &&
         instruction.as<Computation>().type.kind != ptx::Type::Kind::floating;
}

void report_use_at(Execution& execution, ByteState origin, const Step& step, Use use) {
  if (origin == Origins::toolkit) return;
  execution.tell(&Observer::on_undefined_use, step, use,
                 std::cref(execution.machine.origins[origin]));
}

}  // namespace

ByteState new_origin(Execution& execution, Origin::Kind kind, const Region* region,
                     std::uint64_t offset) {
  const Point point = execution.point();
  return execution.machine.origins.add(execution.known_origins, kind, point.instruction(),
                                       point.site(), region, offset);
}

Taint taint_of(Execution& execution, const Register& source, int lane) {
  if ((source.undefined & lane_bit(lane)) == 0) return {};
  if ((source.described & lane_bit(lane)) != 0)
    return {source.undefined_bytes[lane], source.origin[lane]};
  return {0xff, new_origin(execution, Origin::Kind::variable)};
}

Taint computed_from(Execution& execution, Taint taint) {
  if (taint.bytes == 0) return {};
  if (execution.machine.origins[taint.origin].kind == Origin::Kind::product_in_flight) {
    report_use(execution, taint.origin, first_lane(execution.lanes), Use::store);
    return {};
  }
  const Point point = execution.point();
  return {0xff, execution.machine.origins.computed(execution.known_origins, taint.origin,
                                                   point.instruction(), point.site())};
}

Taint arithmetic_taint(Execution& execution, const Instruction& instruction, int lane) {
  const auto& computation = instruction.as<Computation>();
  Inputs inputs{};
  Taint cause;
  for (std::size_t i = 0; i < instruction.sources.size(); ++i) {
    const Register& source = execution[instruction.sources[i]];
    Taint taint = taint_of(execution, source, lane);
    // The upper bytes of a register mean nothing to an instruction of a narrower type.
    if (i < 2) taint = extend(taint, computation.type.bytes(), false);
    inputs[i] = {source[lane], taint, execution.machine.origins[taint.origin].computed};
    if (taint.bytes != 0 && (cause.bytes == 0 || cause.origin == Origins::toolkit)) cause = taint;
  }
  if (cause.bytes == 0 || cancels_out(instruction, inputs)) return {};
  const Bytes moved = moved_bytes(computation, inputs);
  if (!moved) {
    Taint result = computed_from(execution, cause);
    result.bytes &= spoilt_bytes(computation, inputs);
    return result;
  }
  if (computation.byte_flow == ByteFlow::select) return inputs[(inputs[2].value & 1) ? 0 : 1].taint;
  return {static_cast<std::uint8_t>(*moved), cause.origin};
}

void copy_register(Execution& execution, Register& result, const Register& source, bool is_wide) {
  const LaneMask undefined = source.undefined & execution.lanes;
  if (undefined == 0) [[likely]]
    return execution.write(result, source, execution.lanes, is_wide);
  for (const int lane : Lanes(execution.lanes)) {
    set_taint(result, lane, taint_of(execution, source, lane));
    result.set(lane, source[lane]);
  }
}

void report_use(Execution& execution, ByteState origin, int lane, Use use) {
  report_use_at(execution, origin, execution.step(lane_bit(lane)), use);
}

void report_unset_update(Execution& execution, const Access& access, int lane,
                         const Instruction& atomic) {
  const ByteStates& states = *access.region->states;
  const std::uint64_t offset = access.offset(lane);
  ByteState origin = byte_defined;
  states.read(*states.first_undefined(offset, access.size), 1, &origin);
  if (origin == byte_never_written)
    origin = execution.machine.origins.add(execution.known_origins, Origin::Kind::memory, atomic,
                                           access.step.site, access.region, offset);
  Step step = access.step;
  step.lanes = lane_bit(lane);
  report_use_at(execution, origin, step, Use::store);
}

void report_use(Execution& execution, Slot slot, Use use) {
  Register& source = execution.target(slot);
  const int lane = first_lane(source.undefined & execution.lanes);
  report_use(execution, taint_of(execution, source, lane).origin, lane, use);
  source.undefined &= ~execution.lanes;
}

}  // namespace kata::sim
