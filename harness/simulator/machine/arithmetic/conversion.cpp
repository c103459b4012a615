/// @file
/// Every form of cvt.
#include "simulator/machine/arithmetic/float_rules.hpp"
#include "simulator/machine/arithmetic/lanewise.hpp"

namespace kata::sim::arithmetic {
namespace {

struct Resize {
  IntType to, from;
};

u64 extend(IntType type, u64 a) { return type.extend(a); }
u64 resize(Resize mode, u64 a) { return mode.to.extend(mode.from.extend(a)); }
u64 resize_saturated(Resize mode, u64 a) { return mode.to.saturate(mode.from.value(a)); }

Decoded decode_resize(Form& form, IntType to, IntType from) {
  if (form.take("sat")) return active_lanes<resize_saturated>({to, from});
  if (to.bits <= from.bits) return every_lane<extend>(to);
  if (to.is_signed || !from.is_signed) return every_lane<extend>(from);
  return every_lane<resize>({to, from});
}

u32 pack_above(IntType element, s32 a, s32 b, u32 rest) {
  u64 packed = rest;
  for (const s32 value : {a, b})
    packed = packed << element.bits | (element.saturate(value) & element.mask());
  return packed;
}
u32 pack(IntType element, s32 a, s32 b) { return pack_above(element, a, b, 0); }

Decoded decode_pack(Form& form) {
  if (!form.take("sat")) return std::nullopt;
  // PTX has types of under a byte only here, so they count as modifiers.
  static constexpr IntType narrow_types[] = {{2, false}, {2, true}, {4, false}, {4, true}};
  const auto narrow = form.take_one_of<int>({"u2", "s2", "u4", "s4"});
  const auto element = narrow ? narrow_types[*narrow] : form.integer(0);
  const std::size_t source = narrow ? 0 : 1;
  if (!element || element->bits > 16 || form.type(source).name != "s32" ||
      form.type_count() != source + (element->bits == 16 ? 1 : 2))
    return std::nullopt;
  return element->bits == 16 ? active_lanes<pack>(*element) : active_lanes<pack_above>(*element);
}

/// `.ftz` in a conversion touches only f32.
double read(FloatFormat format, bool ftz, u64 bits) {
  return to_double(format,
                   ftz && format == FloatFormat::f32 ? flush_subnormal(format, bits) : bits);
}

double round_to_integer(double value, Rounding rounding) {
  switch (rounding) {
    case Rounding::toward_zero:
      return std::trunc(value);
    case Rounding::down:
      return std::floor(value);
    case Rounding::up:
      return std::ceil(value);
    default:
      return std::nearbyint(value);
  }
}

std::optional<Rounding> take_integer_rounding(Form& form) {
  return form.take_one_of<Rounding>({"rni", "rzi", "rmi", "rpi"});
}

struct ToInteger {
  IntType to;
  FloatFormat from;
  Rounding rounding : 3;
  bool ftz : 1;
};

u64 float_to_integer(ToInteger mode, u64 a) {
  const IntType to = mode.to;
  const double value = round_to_integer(read(mode.from, mode.ftz, a), mode.rounding);
  if (std::isnan(value)) {
    const bool gives_top_bit = mode.from == FloatFormat::f64 || to.bits == 64;
    return gives_top_bit ? to.extend(u64{1} << (to.bits - 1)) : 0;
  }
  if (std::fabs(value) < 0x1p63) return to.saturate(static_cast<s64>(value));
  return to.saturate(static_cast<s128>(std::clamp(value, -0x1p64, 0x1p64)));
}

/// C's `(int)a`.
s32 truncate_to_int(Plain /*mode*/, float a) {
  const float bounded = a > -0x1p31F ? a : -0x1p31F;
  const auto cut = static_cast<s32>(a < 0x1p31F ? bounded : 0);
  return a >= 0x1p31F ? INT32_MAX : cut;
}

Decoded decode_to_integer(Form& form, IntType to, FloatFormat from) {
  const auto rounding = take_integer_rounding(form);
  if (!rounding) return std::nullopt;
  form.take("sat");  // It always saturates.
  const bool ftz = form.take("ftz");
  if (from == FloatFormat::f32 && to.bits == 32 && to.is_signed &&
      rounding == Rounding::toward_zero)
    return every_lane<truncate_to_int>();
  return active_lanes<float_to_integer>(ToInteger{to, from, *rounding, ftz});
}

struct FromInteger {
  IntType from;
  FloatFormat to;
  Rounding rounding : 3;
  bool saturate : 1;
};

u64 integer_to_float(FromInteger mode, u64 a) {
  s128 value = mode.from.value(a);
  if (mode.saturate) value = std::clamp<s128>(value, 0, 1);
  const auto magnitude = static_cast<u64>(value < 0 ? -value : value);
  return from_integer(mode.to, value < 0, magnitude, mode.rounding);
}

template <class Float, class Integer>
Float host_cast(Plain /*mode*/, Integer a) {
  return static_cast<Float>(a);
}

Decoded decode_from_integer(Form& form, FloatFormat to, IntType from) {
  const auto rounding = form.take_rounding();
  if (!rounding) return std::nullopt;
  form.take("ftz");  // No integer is subnormal.
  const bool saturate = form.take("sat");
  if (rounding == Rounding::nearest_even && !saturate && from.bits == 32) {
    if (to == FloatFormat::f32)
      return from.is_signed ? every_lane<host_cast<float, s32>>()
                            : every_lane<host_cast<float, u32>>();
    if (to == FloatFormat::f64 && from.is_signed) return every_lane<host_cast<double, s32>>();
  }
  return active_lanes<integer_to_float>(FromInteger{from, to, *rounding, saturate});
}

struct BetweenFloats {
  FloatFormat to, from;
  Rounding rounding;
  bool integral : 1, ftz : 1, saturate : 1, relu : 1, finite : 1;
};

/// Only conversions to and from f64 keep a payload.
u64 convert_nan(BetweenFloats mode, double nan) {
  if (mode.to != FloatFormat::f64 && mode.from != FloatFormat::f64) return canonical_nan(mode.to);
  if (mode.ftz && mode.from == FloatFormat::f32) nan = with_gpu_nan(NAN);
  return from_nan(mode.to, nan);
}

u64 float_to_float(BetweenFloats mode, u64 a) {
  // An H100 does not flush what it narrows to f16.
  double value = read(mode.from, mode.ftz && mode.to != FloatFormat::f16, a);
  if (mode.saturate) value = clamp_to_unit(value);
  if (std::isnan(value)) return convert_nan(mode, value);
  if (mode.integral) value = round_to_integer(value, mode.rounding);
  if (mode.relu && value <= 0) value = 0;
  if (mode.finite) value = std::clamp(value, -largest_finite(mode.to), largest_finite(mode.to));
  return mode.ftz && mode.to == FloatFormat::f32
             ? from_double_flushed(mode.to, value, mode.rounding)
             : from_double(mode.to, value, mode.rounding);
}

float to_unit(Plain /*mode*/, float a) { return a > 0 ? (a < 1 ? a : 1) : 0; }
float to_nearest_whole(Plain /*mode*/, float a) { return with_gpu_nan(std::nearbyint(a)); }

u32 widen_bfloat16(Plain /*mode*/, u32 a) { return a << 16; }

/// The GPU does `cvt.rna` with integer instructions, which know nothing of NaN's payload.
u32 round_away_to_tf32(BetweenFloats mode, u32 a) {
  constexpr u32 unit = 1 << 13;
  const auto is_finite = [](u32 bits) { return std::isfinite(from_lane<float>(bits)); };
  const u32 rounded = (is_finite(a) ? a + unit / 2 : a) / unit * unit;
  return mode.finite && !is_finite(rounded) ? rounded - unit : rounded;
}

u64 floats_to_pair(BetweenFloats mode, u64 high, u64 low) {
  return float_to_float(mode, high) << 16 | float_to_float(mode, low);
}

/// Conversions that round to nearest, if at all, and have no other modifier.
Decoded decode_plain(const Form& form, BetweenFloats mode) {
  using enum FloatFormat;
  if (mode.to == f64 && mode.from == f32) return every_lane<host_cast<double, float>>();
  if (mode.to == f32 && mode.from == f64) return every_lane<host_cast<float, double>>();
  if (mode.to == f32 && mode.from == bf16) return every_lane<widen_bfloat16>();
  if (mode.to == mode.from && form.type().bits >= 32)
    return every_lane<extend>(IntType::of(form.type()));
  return active_lanes<float_to_float>(mode);
}

Decoded decode_between_floats(Form& form, FloatFormat to, FloatFormat from) {
  if (to == FloatFormat::tf32 && from == FloatFormat::f32 && form.take("rna"))
    return active_lanes<round_away_to_tf32>(BetweenFloats{.finite = form.take("satfinite")});
  const auto rounding = to == from ? take_integer_rounding(form) : form.take_rounding();
  const bool narrows = to == FloatFormat::tf32 || sign_bit(to) < sign_bit(from);
  if (narrows && !rounding) return std::nullopt;

  const BetweenFloats mode{.to = to,
                           .from = from,
                           .rounding = rounding.value_or(Rounding::nearest_even),
                           .integral = to == from && rounding,
                           .ftz = form.take("ftz"),
                           .saturate = form.take("sat"),
                           .relu = form.take("relu"),
                           .finite = form.take("satfinite")};
  if (form.type(0).name.ends_with("x2")) return active_lanes<floats_to_pair>(mode);
  if (to == FloatFormat::f32 && from == to && !mode.ftz && !mode.relu && !mode.finite) {
    if (mode.saturate && !mode.integral) return every_lane<to_unit>();
    if (!mode.saturate && rounding == Rounding::nearest_even) return every_lane<to_nearest_whole>();
  }
  const bool modified = mode.integral || mode.ftz || mode.saturate || mode.relu || mode.finite;
  if (!modified && mode.rounding == Rounding::nearest_even) return decode_plain(form, mode);
  return active_lanes<float_to_float>(mode);
}

}  // namespace

Decoded decode_conversion(Form& form) {
  if (!form.is("cvt")) return std::nullopt;
  if (form.take("pack")) return decode_pack(form);
  if (form.type_count() != 2 || form.type(1).name.ends_with("x2")) return std::nullopt;

  const auto to_int = form.integer(0), from_int = form.integer(1);
  const auto to_float = find_float_format(form.type(0).name);
  const auto from_float = find_float_format(form.type(1).name);
  if (to_int && from_int) return decode_resize(form, *to_int, *from_int);
  if (to_int && from_float) return decode_to_integer(form, *to_int, *from_float);
  if (to_float && from_float) return decode_between_floats(form, *to_float, *from_float);
  if (to_float && from_int && !form.type(0).name.ends_with("x2"))
    return decode_from_integer(form, *to_float, *from_int);
  return std::nullopt;
}

}  // namespace kata::sim::arithmetic
