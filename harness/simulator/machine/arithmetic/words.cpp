/// @file
/// The integer forms that programs spend their time in, on 32-bit words and pairs of them. The
/// other families have these too, for every width and several times slower, so this is asked first.
#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>

#include "simulator/machine/address_layout.hpp"
#include "simulator/machine/arithmetic/lanewise.hpp"
#include "simulator/machine/arithmetic/relation.hpp"

namespace kata::sim::arithmetic {
namespace {

constexpr u32 top_bit = u32{1} << 31;

constexpr u32 ones_if(bool condition) { return condition ? ~u32{0} : 0; }
constexpr u32 sign_of(u32 a) { return static_cast<s32>(a) >> 31; }

template <class Operation>
u32 on_words(Plain /*mode*/, u32 a, u32 b) {
  return Operation()(a, b);
}

template <class Operation>
Halves on_halves(Plain /*mode*/, Halves a, Halves b) {
  return {Operation()(a.low, b.low), Operation()(a.high, b.high)};
}

u32 multiply_add_words(Plain /*mode*/, u32 a, u32 b, u32 c) { return a * b + c; }
u32 invert_predicate(Plain /*mode*/, u32 a) { return ~a & 1; }
u32 select_word(Plain /*mode*/, u32 a, u32 b, u32 c) { return (c & 1) != 0 ? a : b; }
u32 low_word(Plain /*mode*/, u32 a) { return a; }
Halves both_words(Plain /*mode*/, Halves a) { return a; }

template <class T>
T least(Plain /*mode*/, T a, T b) {
  return a < b ? a : b;
}

template <class T>
T greatest(Plain /*mode*/, T a, T b) {
  return a > b ? a : b;
}

u32 word_left(Plain /*mode*/, u32 a, u32 count) { return a << (count & 31) & ones_if(count < 32); }
u32 word_right(Plain /*mode*/, u32 a, u32 count) { return a >> (count & 31) & ones_if(count < 32); }
s32 signed_word_right(Plain /*mode*/, s32 a, u32 count) { return a >> (count < 31 ? count : 31); }

Halves halves_left(Plain mode, Halves a, u32 count) {
  return {word_left(mode, a.low, count), word_left(mode, a.high, count) |
                                             word_right(mode, a.low, 32 - count) |
                                             word_left(mode, a.low, count - 32)};
}

Halves add_halves(Plain /*mode*/, Halves a, Halves b) {
  const u32 low = a.low + b.low;
  return {low, a.high + b.high - ones_if(low < a.low)};
}

Halves subtract_halves(Plain /*mode*/, Halves a, Halves b) {
  return {a.low - b.low, a.high - b.high + ones_if(a.low < b.low)};
}

template <bool is_signed>
Halves widen(Plain /*mode*/, u32 a) {
  return {a, is_signed ? sign_of(a) : 0};
}

struct Scale {
  std::uint8_t shift = 0;  ///< Below 32.
};

template <bool is_signed>
Halves address_element(Scale mode, Halves base, u32 index) {
  const u32 above = is_signed ? static_cast<u32>(static_cast<s32>(index) >> 1 >> (31 - mode.shift))
                              : index >> 1 >> (31 - mode.shift);
  return add_halves({}, base, {index << mode.shift, above});
}

struct Row {
  u16 size = 0, columns = 0;
};

Halves address_column(Row row, Halves base, u32 index) {
  const Halves address = add_halves({}, base, {index * row.size, 0});
  const u32 inside = ones_if(index < row.columns);
  return {(address.low & inside) | (layout::stray_low(row.columns) & ~inside),
          (address.high & inside) | (layout::stray_high(index) & ~inside)};
}

/// For a size that is no power of two. Each half of the index times the size fits in a word.
template <bool is_signed>
Halves address_odd_element(u16 size, Halves base, u32 index) {
  const u32 upper =
      (is_signed ? static_cast<u32>(static_cast<s32>(index) >> 16) : index >> 16) * size;
  const Halves shifted{upper << 16,
                       is_signed ? static_cast<u32>(static_cast<s32>(upper) >> 16) : upper >> 16};
  return add_halves({}, add_halves({}, base, shifted), {(index & 0xffff) * size, 0});
}

/// A double holds the quotient of two words exactly enough to be cut to the right integer.
u32 divide_magnitudes(u32 a, u32 b) {
  const auto exact = [](u32 word) { return static_cast<s32>(word ^ top_bit) + 0x1p31; };
  const double quotient = std::floor(exact(a) / exact(b | (b == 0)));
  return static_cast<s32>(quotient - 0x1p31) ^ top_bit;
}

template <bool is_signed>
u32 divide_words(Plain /*mode*/, u32 a, u32 b) {
  const auto flip = [](u32 word, u32 sign) { return is_signed ? (word ^ sign) - sign : word; };
  const u32 magnitude = divide_magnitudes(flip(a, sign_of(a)), flip(b, sign_of(b)));
  return flip(magnitude, sign_of(a ^ b)) | ones_if(b == 0);
}

template <bool is_signed>
u32 remainder_of_words(Plain mode, u32 a, u32 b) {
  return (a - divide_words<is_signed>(mode, a, b) * b) | ones_if(b == 0);
}

template <bool is_signed, bool remainder>
u32 divide_by_shifting(Scale mode, u32 a) {
  const u32 below = (u32{1} << mode.shift) - 1, biased = is_signed ? a + (sign_of(a) & below) : a;
  if (remainder) return a - (biased & ~below);
  return is_signed ? static_cast<u32>(static_cast<s32>(biased) >> mode.shift) : a >> mode.shift;
}

struct WordComparison {
  Relation relation;
  bool is_signed;

  [[nodiscard]] s32 rank(u32 word) const {
    return static_cast<s32>(word ^ (is_signed ? 0 : top_bit));
  }
  [[nodiscard]] u32 outcome(u32 less, u32 greater) const {
    const auto outcomes = static_cast<u32>(relation);
    return ((less & outcomes) | (~(less | greater) & outcomes >> 1) | (greater & outcomes >> 2)) &
           1;
  }
};

u32 compare_words(WordComparison mode, u32 a, u32 b) {
  return mode.outcome(ones_if(mode.rank(a) < mode.rank(b)), ones_if(mode.rank(a) > mode.rank(b)));
}

u32 compare_halves(WordComparison mode, Halves a, Halves b) {
  const auto less = [&](Halves x, Halves y) {
    return ones_if(mode.rank(x.high) < mode.rank(y.high)) |
           (ones_if(x.high == y.high) & ones_if(x.low < y.low));
  };
  return mode.outcome(less(a, b), less(b, a));
}

Decoded decode_resize_words(const Form& form) {
  const auto to = form.integer(0), from = form.integer(1);
  if (!form.is("cvt") || !to || !from || to->bits < 32 || from->bits < 32) return std::nullopt;
  if (to->bits == 32) return every_lane<low_word>();
  if (from->bits == 64) return std::nullopt;
  return from->is_signed ? every_lane<widen<true>>() : every_lane<widen<false>>();
}

Decoded decode_one_word(Form& form, bool is_signed) {
  const auto either = [&](Implementation with_sign, Implementation without) {
    return is_signed ? with_sign : without;
  };
  if (form.is("selp")) return every_lane<select_word>();
  if (form.is("shl")) return every_lane<word_left>();
  if (form.is("shr")) return either(every_lane<signed_word_right>(), every_lane<word_right>());
  if (form.is("add")) return every_lane<on_words<std::plus<u32>>>();
  if (form.is("sub")) return every_lane<on_words<std::minus<u32>>>();
  if (form.is("mul") && form.take("lo")) return every_lane<on_words<std::multiplies<u32>>>();
  if (form.is("mad") && form.take("lo")) return every_lane<multiply_add_words>();
  if (form.is("min")) return either(every_lane<least<s32>>(), every_lane<least<u32>>());
  if (form.is("max")) return either(every_lane<greatest<s32>>(), every_lane<greatest<u32>>());
  if (form.is("div"))
    return either(every_lane<divide_words<true>>(), every_lane<divide_words<false>>());
  if (form.is("rem"))
    return either(every_lane<remainder_of_words<true>>(), every_lane<remainder_of_words<false>>());
  return std::nullopt;
}

template <class Operation>
Implementation logic(const Form& form) {
  return form.type().bits == 64 ? every_lane<on_halves<Operation>>()
                                : every_lane<on_words<Operation>>();
}

}  // namespace

Decoded decode_words(Form& form) {
  if (form.type_count() == 2) return decode_resize_words(form);
  if (form.typed({"pred", "b32", "b64"})) {
    if (form.is("and")) return logic<std::bit_and<u32>>(form);
    if (form.is("or")) return logic<std::bit_or<u32>>(form);
    if (form.is("xor")) return logic<std::bit_xor<u32>>(form);
    if (form.is("not") && form.typed({"pred"})) return every_lane<invert_predicate>();
  }
  if (form.is("selp") && form.typed({"f32"})) return every_lane<select_word>();
  if (!form.typed({"b32", "u32", "s32", "b64", "u64", "s64"})) return std::nullopt;
  const IntType type = IntType::of(form.type());
  if (form.is("setp")) {
    const auto relation = take_relation(form, form.type().kind);
    if (!relation) return std::nullopt;
    const WordComparison mode{*relation, type.is_signed};
    return type.bits == 32 ? every_lane<compare_words>(mode) : every_lane<compare_halves>(mode);
  }
  if (type.bits == 32) return decode_one_word(form, type.is_signed);
  if (form.is("add")) return every_lane<add_halves>();
  if (form.is("sub")) return every_lane<subtract_halves>();
  if (form.is("shl")) return every_lane<halves_left>();
  return std::nullopt;
}

}  // namespace kata::sim::arithmetic

kata::sim::Arithmetic kata::sim::element_address(bool index_is_signed, std::uint16_t size) {
  using namespace arithmetic;
  if (!std::has_single_bit(size))
    return (index_is_signed ? every_lane<address_odd_element<true>>(size)
                            : every_lane<address_odd_element<false>>(size))
        .arithmetic;
  const Scale scale{static_cast<std::uint8_t>(std::countr_zero(size))};
  return (index_is_signed ? every_lane<address_element<true>>(scale)
                          : every_lane<address_element<false>>(scale))
      .arithmetic;
}

kata::sim::Arithmetic kata::sim::column_address(std::uint16_t size, std::uint16_t columns) {
  using namespace arithmetic;
  return every_lane<address_column>(Row{size, columns}).arithmetic;
}

kata::sim::Arithmetic kata::sim::divide_by_power_of_two(bool is_signed, bool remainder, int shift) {
  using namespace arithmetic;
  static constexpr std::array forms{
      every_lane<divide_by_shifting<false, false>>, every_lane<divide_by_shifting<false, true>>,
      every_lane<divide_by_shifting<true, false>>, every_lane<divide_by_shifting<true, true>>};
  return forms[2 * is_signed + remainder]({static_cast<std::uint8_t>(shift)}).arithmetic;
}

kata::sim::WholeWarpCompute kata::sim::copy_at_once(bool is_wide) {
  using namespace arithmetic;
  return is_wide ? Lanewise<both_words>::at_once : Lanewise<low_word>::at_once;
}
