// Arithmetic that came after compute capability 8.0: conversions of pairs of 8-bit floats, and the
// sums and extremes of integers for dynamic programming.

#include <algorithm>
#include <functional>

#include "simulator/machine/arithmetic/byte_floats.hpp"
#include "simulator/machine/arithmetic/float_formats.hpp"
#include "simulator/machine/definedness.hpp"
#include "simulator/machine/instructions/families.hpp"

namespace kata::sim {
namespace {

/// Of a lane's first and last source.
using PackedFunction = std::function<std::uint32_t(std::uint32_t, std::uint32_t)>;

void compute_packed(Execution& execution, const Instruction& instruction) {
  const Register a = execution[instruction.sources[0]], b = execution[instruction.sources.back()];
  Register& result = execution.target(instruction.results[0]);
  for (const int lane : Lanes(execution.lanes)) {
    const Register& cause = (a.undefined & lane_bit(lane)) != 0 ? a : b;
    result.low[lane] = instruction.as<PackedFunction>()(a.low[lane], b.low[lane]);
    set_taint(result, lane, computed_from(execution, taint_of(execution, cause, lane)));
  }
}

PackedFunction convert_byte_floats(Decoder& decoder, ByteFloat format) {
  if (!decoder.take("rn")) decoder.refuse();
  const bool relu = decoder.take("relu"), narrows = decoder.take("satfinite");
  const auto rectify = [relu](double value) { return relu && value <= 0 ? 0.0 : value; };
  const auto narrow = [=](FloatFormat from, std::uint32_t high, std::uint32_t low) {
    return std::uint32_t{from_double(format, rectify(to_double(from, high)))} << 8 |
           from_double(format, rectify(to_double(from, low)));
  };
  if (narrows && decoder.type().name == "f32")
    return [=](std::uint32_t a, std::uint32_t b) { return narrow(FloatFormat::f32, a, b); };
  if (decoder.type().name != "f16x2") decoder.refuse();
  if (narrows)
    return [=](std::uint32_t a, std::uint32_t) { return narrow(FloatFormat::f16, a >> 16, a); };
  return [=](std::uint32_t a, std::uint32_t) {
    return std::uint32_t{to_half(rectify(to_double(format, a >> 8)))} << 16 |
           to_half(rectify(to_double(format, a)));
  };
}

PackedFunction combine_integers(Decoder& decoder) {
  const bool is_unsigned = decoder.take("u16x2"), is_pair = is_unsigned || decoder.take("s16x2");
  const bool relu = decoder.take("relu");
  const bool adds = decoder.opcode().base() == "add", is_max = decoder.opcode().base() == "max";
  return [=](std::uint32_t a, std::uint32_t b) {
    const int bytes = is_pair ? 2 : 4;
    std::uint32_t packed = 0;
    for (int shift = 0; shift < 32; shift += 8 * bytes) {
      const auto x = static_cast<std::int64_t>(extend(a >> shift, bytes, !is_unsigned)),
                 y = static_cast<std::int64_t>(extend(b >> shift, bytes, !is_unsigned));
      const std::int64_t value = adds ? x + y : is_max ? std::max(x, y) : std::min(x, y);
      packed |= extend(relu && value < 0 ? 0 : value, bytes, false) << shift;
    }
    return packed;
  };
}

}  // namespace

bool decode_packed(Decoder& decoder) {
  const ptx::Opcode& opcode = decoder.opcode();
  Instruction instruction{.execute = compute_packed, .effects = {.self_contained = true}};
  if (opcode.is_any({"add", "min", "max"}) &&
      (opcode.has("s16x2") || opcode.has("u16x2") || opcode.has("relu")))
    instruction.detail = combine_integers(decoder);
  else if (const auto format = decoder.take_one_of({"e4m3x2", "e5m2x2"}))
    instruction.detail = convert_byte_floats(decoder, ByteFloat(*format));
  else
    return false;
  instruction.results = {decoder.result(decoder.operand(0))};
  const ptx::Type type = opcode.types().empty() ? ptx::Type{} : decoder.type();
  for (std::size_t index = 1; index < decoder.operand_count(); ++index)
    instruction.sources.push_back(decoder.source(decoder.operand(index), type));
  if (instruction.sources.empty()) decoder.refuse();
  decoder.emit(std::move(instruction));
  return true;
}

}  // namespace kata::sim
