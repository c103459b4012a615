/// @file
/// Integer arithmetic. It is done on unsigned lanes, which wrap around as the GPU does.
#include "simulator/machine/arithmetic/lanewise.hpp"

namespace kata::sim::arithmetic {
namespace {

u64 add(IntType type, u64 a, u64 b) { return type.extend(a + b); }
u64 subtract(IntType type, u64 a, u64 b) { return type.extend(a - b); }
u64 negate(IntType type, u64 a) { return type.extend(-a); }
u64 absolute(IntType type, u64 a) { return type.extend((a & type.sign_bit()) != 0 ? -a : a); }
u64 minimum(IntType type, u64 a, u64 b) { return type.extend(type.rank(a) < type.rank(b) ? a : b); }
u64 maximum(IntType type, u64 a, u64 b) { return type.extend(type.rank(a) > type.rank(b) ? a : b); }

u64 add_saturated(IntType type, u64 a, u64 b) {
  return type.saturate(type.value(a) + type.value(b));
}
u64 subtract_saturated(IntType type, u64 a, u64 b) {
  return type.saturate(type.value(a) - type.value(b));
}
u64 add_distance(IntType type, u64 a, u64 b, u64 c) {
  return type.extend(c + maximum(type, a, b) - minimum(type, a, b));
}

// PTX leaves division by zero to the machine. An H100 sets every bit.
u64 divide(IntType type, u64 a, u64 b) {
  a = type.extend(a), b = type.extend(b);
  if (b == 0) return type.extend(~u64{0});
  if (!type.is_signed) return a / b;
  // The host traps on the lowest number divided by -1.
  return b == ~u64{0} ? negate(type, a) : static_cast<s64>(a) / static_cast<s64>(b);
}
u64 remainder(IntType type, u64 a, u64 b) {
  return type.extend(type.extend(b) == 0 ? ~u64{0} : a - divide(type, a, b) * b);
}

u64 multiply_low(IntType type, u64 a, u64 b) { return type.extend(a * b); }
u64 multiply_wide(IntType type, u64 a, u64 b) { return type.extend(a) * type.extend(b); }
u64 multiply_high(IntType type, u64 a, u64 b) {
  const u128 product = static_cast<u128>(type.value(a)) * static_cast<u128>(type.value(b));
  return type.extend(static_cast<u64>(product >> type.bits));
}
template <int dropped_bits>
u64 multiply_24(IntType type, u64 a, u64 b) {
  return type.extend(multiply_wide({24, type.is_signed}, a, b) >> dropped_bits);
}

template <auto multiply>
u64 multiply_add(IntType type, u64 a, u64 b, u64 c) {
  return add(type, multiply(type, a, b), c);
}
template <auto multiply>
u64 multiply_add_saturated(IntType type, u64 a, u64 b, u64 c) {
  return add_saturated(type, multiply(type, a, b), c);
}
u64 multiply_add_low(IntType type, u64 a, u64 b, u64 c) { return type.extend(a * b + c); }
u64 multiply_add_wide(IntType type, u64 a, u64 b, u64 c) {
  return add(type.doubled(), multiply_wide(type, a, b), c);
}

Decoded decode_multiply(Form& form, IntType type) {
  if (form.is("mul")) {
    if (form.take("lo")) return every_lane<multiply_low>(type);
    if (form.take("hi")) return active_lanes<multiply_high>(type);
    if (type.bits < 64 && form.take("wide")) return every_lane<multiply_wide>(type);
  } else if (form.is("mad")) {
    if (form.take("lo")) return every_lane<multiply_add_low>(type);
    if (type.bits < 64 && form.take("wide")) return every_lane<multiply_add_wide>(type);
    if (!form.take("hi")) return std::nullopt;
    if (form.typed({"s32"}) && form.take("sat"))
      return active_lanes<multiply_add_saturated<multiply_high>>(type);
    return active_lanes<multiply_add<multiply_high>>(type);
  } else if (form.is("mul24") && type.bits == 32) {
    if (form.take("lo")) return active_lanes<multiply_24<0>>(type);
    if (form.take("hi")) return active_lanes<multiply_24<16>>(type);
  } else if (form.is("mad24") && type.bits == 32) {
    if (form.take("lo")) return active_lanes<multiply_add<multiply_24<0>>>(type);
    if (!form.take("hi")) return std::nullopt;
    if (type.is_signed && form.take("sat"))
      return active_lanes<multiply_add_saturated<multiply_24<16>>>(type);
    return active_lanes<multiply_add<multiply_24<16>>>(type);
  }
  return std::nullopt;
}

TwoResults add_with_carry(IntType type, u64 a, u64 b, bool carry) {
  const u128 sum = u128{a & type.mask()} + (b & type.mask()) + carry;
  return {type.extend(static_cast<u64>(sum)), static_cast<u64>(sum >> type.bits)};
}
/// As in the hardware, the flag is set when nothing is borrowed.
TwoResults subtract_with_carry(IntType type, u64 a, u64 b, bool carry) {
  return add_with_carry(type, a, ~b, carry);
}
template <auto multiply>
TwoResults multiply_add_with_carry(IntType type, u64 a, u64 b, u64 c, bool carry) {
  return add_with_carry(type, multiply(type, a, b), c, carry);
}

/// The three places that a step can have in a chain of carries: first, middle and last.
template <auto step, bool first_carry, class... Sources>
struct CarryChain {
  static TwoResults first(IntType type, Sources... sources) {
    return step(type, sources..., first_carry);
  }
  static u64 last(IntType type, Sources... sources, bool carry) {
    return step(type, sources..., carry).first;
  }
  static Implementation link(IntType type, bool reads, bool writes) {
    Implementation link = !reads   ? active_lanes<first>(type)
                          : writes ? active_lanes<step>(type)
                                   : active_lanes<last>(type);
    link.arithmetic.reads_carry = reads;
    link.arithmetic.writes_carry = writes;
    return link;
  }
};

Decoded decode_carry(Form& form, IntType type, bool reads, bool writes) {
  if (type.bits < 32) return std::nullopt;
  if (form.is("add") || form.is("addc"))
    return CarryChain<add_with_carry, false, u64, u64>::link(type, reads, writes);
  if (form.is("sub") || form.is("subc"))
    return CarryChain<subtract_with_carry, true, u64, u64>::link(type, reads, writes);
  if (!form.is("mad") && !form.is("madc")) return std::nullopt;
  using Low = CarryChain<multiply_add_with_carry<multiply_low>, false, u64, u64, u64>;
  using High = CarryChain<multiply_add_with_carry<multiply_high>, false, u64, u64, u64>;
  if (form.take("lo")) return Low::link(type, reads, writes);
  if (form.take("hi")) return High::link(type, reads, writes);
  return std::nullopt;
}

struct DotMode {
  IntType a_element;
  bool b_signed;
  std::uint8_t first_b_byte;
};

u64 dot_product(DotMode mode, u32 a, u32 b, u64 sum) {
  const IntType b_element{8, mode.b_signed};
  b >>= 8 * mode.first_b_byte;
  for (int shift = 0; shift < 32; shift += mode.a_element.bits, b >>= 8)
    sum += mode.a_element.extend(a >> shift) * b_element.extend(b);
  return IntType{32, mode.a_element.is_signed || mode.b_signed}.extend(sum);
}

Decoded decode_dot_product(Form& form) {
  const auto a = form.integer(0), b = form.integer(1);
  if (!a || !b || a->bits != 32 || b->bits != 32) return std::nullopt;
  if (form.is("dp4a")) return active_lanes<dot_product>({{8, a->is_signed}, b->is_signed, 0});
  if (!form.is("dp2a")) return std::nullopt;
  if (form.take("lo")) return active_lanes<dot_product>({{16, a->is_signed}, b->is_signed, 0});
  if (form.take("hi")) return active_lanes<dot_product>({{16, a->is_signed}, b->is_signed, 2});
  return std::nullopt;
}

}  // namespace

Decoded decode_integer(Form& form) {
  if (form.type_count() == 2) return decode_dot_product(form);
  if (!form.typed({"u16", "u32", "u64", "s16", "s32", "s64"})) return std::nullopt;
  const IntType type = IntType::of(form.type());

  const bool reads_carry = form.is("addc") || form.is("subc") || form.is("madc");
  const bool writes_carry = form.take("cc");
  if (reads_carry || writes_carry) return decode_carry(form, type, reads_carry, writes_carry);

  const auto saturates = [&] { return form.typed({"s32"}) && form.take("sat"); };
  if (form.is("add"))
    return saturates() ? active_lanes<add_saturated>(type) : every_lane<add>(type);
  if (form.is("sub"))
    return saturates() ? active_lanes<subtract_saturated>(type) : every_lane<subtract>(type);
  if (form.is("div")) return active_lanes<divide>(type);
  if (form.is("rem")) return active_lanes<remainder>(type);
  if (form.is("neg") && type.is_signed) return every_lane<negate>(type);
  if (form.is("abs") && type.is_signed) return every_lane<absolute>(type);
  if (form.is("min")) return every_lane<minimum>(type);
  if (form.is("max")) return every_lane<maximum>(type);
  if (form.is("sad")) return active_lanes<add_distance>(type);
  return decode_multiply(form, type);
}

}  // namespace kata::sim::arithmetic
