/// @file
/// The video instructions, on whole words and on packs of two or four, without operand selectors.
#include <string>

#include "simulator/machine/arithmetic/lanewise.hpp"
#include "simulator/machine/arithmetic/relation.hpp"

namespace kata::sim::arithmetic {
namespace {

enum class Operation : std::uint8_t { add, sub, absdiff, min, max, avrg, set, shl, shr };
constexpr std::string_view operation_names[] = {"add",  "sub", "absdiff", "min", "max",
                                                "avrg", "set", "shl",     "shr"};

/// How the result is combined with the third source.
enum class Secondary : std::uint8_t { add, min, max, none };

struct VideoMode {
  std::uint8_t bits;  ///< Of an element.
  Operation operation : 4;
  Relation relation : 4;
  Secondary secondary : 2;
  bool result_signed : 1, a_signed : 1, b_signed : 1, saturate : 1, clamp_count : 1;
};

s64 operate(VideoMode mode, s64 a, s64 b) {
  const s64 count = mode.clamp_count ? std::clamp<s64>(b, 0, 32) : b & 31;
  switch (mode.operation) {
    case Operation::add:
      return a + b;
    case Operation::sub:
      return a - b;
    case Operation::absdiff:
      return a > b ? a - b : b - a;
    case Operation::min:
      return std::min(a, b);
    case Operation::max:
      return std::max(a, b);
    case Operation::avrg:
      return (a + b + (a + b >= 0)) >> 1;
    case Operation::set:
      return holds<s64>(mode.relation, a, b);
    case Operation::shl:
      return static_cast<s64>(IntType{34, true}.extend(static_cast<u64>(a) << count));
    default:
      return a >> count;
  }
}

u64 element(VideoMode mode, u64 a, u64 b) {
  const s64 exact = operate(mode, static_cast<s64>(IntType{mode.bits, mode.a_signed}.extend(a)),
                            static_cast<s64>(IntType{mode.bits, mode.b_signed}.extend(b)));
  return mode.saturate ? IntType{mode.bits, mode.result_signed}.saturate(exact) : exact;
}

u64 on_word(VideoMode mode, u64 a, u64 b) {
  return IntType{32, mode.result_signed}.extend(element(mode, a, b));
}

u64 on_word_then_combine(VideoMode mode, u64 a, u64 b, u64 c) {
  const IntType result{32, mode.result_signed};
  const auto first = static_cast<s64>(element(mode, a, b));
  const auto other = static_cast<s64>(result.extend(c));
  if (mode.secondary == Secondary::add) return result.extend(first + other);
  return result.extend(mode.secondary == Secondary::min ? std::min(first, other)
                                                        : std::max(first, other));
}

u64 on_pack(VideoMode mode, u64 a, u64 b, u64 c) {
  u64 packed = 0, sum = c;
  for (int shift = 0; shift < 32; shift += mode.bits) {
    const u64 value = element(mode, a >> shift, b >> shift);
    packed |= (value & IntType{mode.bits}.mask()) << shift;
    sum += value;
  }
  return IntType{32, mode.result_signed}.extend(mode.secondary == Secondary::add ? sum : packed);
}

/// The forms on whole words in which an H100 loses the 33rd bit that the PTX manual keeps.
bool is_unreliable(VideoMode mode) {
  if (mode.operation != Operation::add && mode.operation != Operation::sub) return false;
  return mode.secondary == Secondary::min || mode.secondary == Secondary::max ||
         (mode.operation == Operation::add && mode.saturate && !mode.result_signed);
}

Decoded decode(Form& form, Operation operation, std::uint8_t bits) {
  const std::size_t types = operation == Operation::set ? 2 : 3;
  if (form.type_count() != types) return std::nullopt;
  for (std::size_t index = 0; index < types; ++index)
    if (!form.integer(index) || form.type(index).bits != 32) return std::nullopt;
  const auto is_signed = [&](std::size_t index) { return form.type(index).name == "s32"; };

  VideoMode mode{.bits = bits, .operation = operation};
  mode.result_signed = types == 3 && is_signed(0);
  mode.a_signed = is_signed(types - 2);
  mode.b_signed = is_signed(types - 1);
  mode.saturate = form.take("sat");
  mode.secondary = form.take_one_of<Secondary>({"add", "min", "max"}).value_or(Secondary::none);
  if (operation == Operation::set) {
    const auto relation = take_relation(form, ptx::Type::Kind::signed_int);
    if (!relation) return std::nullopt;
    mode.relation = *relation;
  } else if (operation == Operation::shl || operation == Operation::shr) {
    mode.clamp_count = form.take("clamp");
    if (!mode.clamp_count && !form.take("wrap")) return std::nullopt;
  }

  if (bits == 32 && is_unreliable(mode)) return std::nullopt;
  if (bits == 32)
    return mode.secondary == Secondary::none ? active_lanes<on_word>(mode)
                                             : active_lanes<on_word_then_combine>(mode);
  if (mode.secondary == Secondary::min || mode.secondary == Secondary::max) return std::nullopt;
  return active_lanes<on_pack>(mode);
}

}  // namespace

Decoded decode_video(Form& form) {
  for (const std::string_view& name : operation_names) {
    const auto operation = static_cast<Operation>(&name - operation_names);
    const std::string base = std::string("v").append(name);
    if (form.is(base)) return decode(form, operation, 32);
    if (form.is(base + "2")) return decode(form, operation, 16);
    if (form.is(base + "4")) return decode(form, operation, 8);
  }
  return std::nullopt;
}

}  // namespace kata::sim::arithmetic
