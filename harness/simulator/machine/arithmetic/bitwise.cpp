/// @file
/// Logic, shifts, bit fields and byte permutations.
#include "simulator/machine/arithmetic/lanewise.hpp"

namespace kata::sim::arithmetic {
namespace {

u64 bit_and(IntType type, u64 a, u64 b) { return a & b & type.mask(); }
u64 bit_or(IntType type, u64 a, u64 b) { return (a | b) & type.mask(); }
u64 bit_xor(IntType type, u64 a, u64 b) { return (a ^ b) & type.mask(); }
u64 bit_not(IntType type, u64 a) { return ~a & type.mask(); }
u64 is_zero(IntType type, u64 a) { return (a & type.mask()) == 0; }

u32 look_up_bits(Plain /*mode*/, u32 a, u32 b, u32 c, u32 table) {
  u32 result = 0;
  for (int row = 0; row < 8; ++row)
    if ((table >> row & 1) != 0)
      result |= ((row & 4) != 0 ? a : ~a) & ((row & 2) != 0 ? b : ~b) & ((row & 1) != 0 ? c : ~c);
  return result;
}

/// All ones if a shift by this count, which is a u32, leaves anything of 64 bits.
u64 survives(u64 count) { return (count & 0xffffffc0) == 0 ? ~u64{0} : 0; }

u64 shift_left(IntType type, u64 a, u64 count) {
  return a << (count & 63) & survives(count) & type.mask();
}
u64 shift_right(IntType type, u64 a, u64 count) {
  const u64 fill = (a & type.sign_bit()) != 0 ? ~u64{0} : 0;
  return (((a ^ fill) & type.mask()) >> (count & 63) & survives(count)) ^ fill;
}

/// What `.clamp` and `.wrap` make of a count of bits in a word.
struct CountMode {
  bool clamp = false;
  bool is_signed = false;

  [[nodiscard]] u32 limit(u32 count) const { return clamp ? std::min(count, 32U) : count % 32; }
};

u64 join(u32 low, u32 high) { return u64{high} << 32 | low; }
u64 low_bits(u32 count) { return count < 64 ? (u64{1} << count) - 1 : ~u64{0}; }

u32 funnel_left(CountMode mode, u32 low, u32 high, u32 count) {
  return join(low, high) << mode.limit(count) >> 32;
}
u32 funnel_right(CountMode mode, u32 low, u32 high, u32 count) {
  return join(low, high) >> mode.limit(count);
}
u32 make_mask(CountMode mode, u32 first, u32 count) {
  return low_bits(mode.limit(count)) << mode.limit(first);
}
u64 extend_field(CountMode mode, u32 a, u32 count) {
  const auto bits = static_cast<std::uint8_t>(mode.limit(count));
  return bits == 0 ? 0 : IntType{bits, mode.is_signed}.extend(a);
}

Decoded decode_counted(Form& form) {
  const CountMode mode{form.take("clamp"), form.typed({"s32"})};
  if (!mode.clamp && !form.take("wrap")) return std::nullopt;
  if (form.is("szext") && form.typed({"u32", "s32"})) return active_lanes<extend_field>(mode);
  if (!form.typed({"b32"})) return std::nullopt;
  if (form.is("bmsk")) return active_lanes<make_mask>(mode);
  if (form.is("shf") && form.take("l")) return active_lanes<funnel_left>(mode);
  if (form.is("shf") && form.take("r")) return active_lanes<funnel_right>(mode);
  return std::nullopt;
}

constexpr u32 no_bit = ~u32{0};

u32 count_ones(IntType type, u64 a) { return std::popcount(a & type.mask()); }
u32 count_leading_zeros(IntType type, u64 a) { return type.bits - std::bit_width(a & type.mask()); }

u32 find_top_bit(IntType type, u64 a) {
  return std::bit_width(((a & type.sign_bit()) != 0 ? ~a : a) & type.mask()) - 1;
}
u32 find_shift_to_top(IntType type, u64 a) {
  const u32 top = find_top_bit(type, a);
  return top == no_bit ? no_bit : type.bits - 1 - top;
}

u32 find_nth_one(Plain /*mode*/, u32 mask, u32 base, s32 offset) {
  if (offset == 0) return base < 32 && (mask >> base & 1) != 0 ? base : no_bit;
  if (offset == INT32_MIN) return 0;  // As on an H100.
  const int step = offset > 0 ? 1 : -1;
  for (u32 position = base; position < 32; position += step) {
    if ((mask >> position & 1) != 0) offset -= step;
    if (offset == 0) return position;
  }
  return no_bit;
}

u64 reverse_bits(IntType type, u64 a) {
  u64 reversed = 0;
  for (int bit = 0; bit < type.bits; ++bit) reversed = reversed << 1 | (a >> bit & 1);
  return reversed;
}

/// An H100 cuts a field's position and length to a byte only in the 32-bit forms.
u32 field_operand(IntType type, u32 operand) { return type.bits == 32 ? operand % 256 : operand; }

u64 extract_field(IntType type, u64 a, u32 first, u32 count) {
  const auto bits = static_cast<std::uint8_t>(std::min<u32>(field_operand(type, count), type.bits));
  if (bits == 0) return 0;
  return IntType{bits, type.is_signed}.extend(shift_right(type, a, field_operand(type, first)));
}
u64 insert_field(IntType type, u64 field, u64 into, u32 first, u32 count) {
  first = field_operand(type, first);
  const u64 place = shift_left(type, low_bits(field_operand(type, count)), first);
  return (shift_left(type, field, first) & place) | (into & ~place & type.mask());
}

Decoded decode_field(Form& form, IntType type) {
  if (form.typed({"b32", "b64"})) {
    if (form.is("popc")) return active_lanes<count_ones>(type);
    if (form.is("clz")) return active_lanes<count_leading_zeros>(type);
    if (form.is("brev")) return active_lanes<reverse_bits>(type);
    if (form.is("bfi")) return active_lanes<insert_field>(type);
  } else if (form.typed({"u32", "u64", "s32", "s64"})) {
    if (form.is("bfe")) return active_lanes<extract_field>(type);
    if (form.is("bfind"))
      return form.take("shiftamt") ? active_lanes<find_shift_to_top>(type)
                                   : active_lanes<find_top_bit>(type);
  }
  return decode_counted(form);
}

/// Each nibble of the selector picks a byte; its top bit asks for that byte's sign instead.
u32 permute(Plain /*mode*/, u32 low, u32 high, u32 selector) {
  u32 result = 0;
  for (int place = 0; place < 32; place += 8, selector >>= 4) {
    const u32 byte = join(low, high) >> 8 * (selector & 7) & 0xff;
    result |= ((selector & 8) != 0 ? (byte >> 7) * 0xff : byte) << place;
  }
  return result;
}

enum class Permutation : std::uint8_t { f4e, b4e, rc8, ecl, ecr, rc16 };

u32 permute_by_mode(Permutation mode, u32 low, u32 high, u32 variant) {
  static constexpr u16 selectors[][4] = {
      {0x3210, 0x4321, 0x5432, 0x6543}, {0x5670, 0x6701, 0x7012, 0x0123},
      {0x0000, 0x1111, 0x2222, 0x3333}, {0x3210, 0x3211, 0x3222, 0x3333},
      {0x0000, 0x1110, 0x2210, 0x3210}, {0x1010, 0x3232, 0x1010, 0x3232}};
  return permute({}, low, high, selectors[static_cast<int>(mode)][variant % 4]);
}

Decoded decode_permutation(Form& form) {
  const auto mode = form.take_one_of<Permutation>({"f4e", "b4e", "rc8", "ecl", "ecr", "rc16"});
  return mode ? active_lanes<permute_by_mode>(*mode) : active_lanes<permute>();
}

}  // namespace

Decoded decode_bitwise(Form& form) {
  const IntType type = IntType::of(form.type());
  if (form.typed({"pred", "b16", "b32", "b64"})) {
    if (form.is("and")) return every_lane<bit_and>(type);
    if (form.is("or")) return every_lane<bit_or>(type);
    if (form.is("xor")) return every_lane<bit_xor>(type);
    if (form.is("not")) return every_lane<bit_not>(type);
  }
  if (form.typed({"b16", "b32", "b64"})) {
    if (form.is("cnot")) return active_lanes<is_zero>(type);
    if (form.is("shl")) return every_lane<shift_left>(type);
  }
  if (form.is("shr") && form.typed({"b16", "b32", "b64", "u16", "u32", "u64", "s16", "s32", "s64"}))
    return every_lane<shift_right>(type);
  if (form.typed({"b32"})) {
    if (form.is("lop3")) return active_lanes<look_up_bits>();
    if (form.is("fns")) return active_lanes<find_nth_one>();
    if (form.is("prmt")) return decode_permutation(form);
  }
  return decode_field(form, type);
}

}  // namespace kata::sim::arithmetic
