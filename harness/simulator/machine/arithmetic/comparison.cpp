/// @file
/// Comparison and selection: setp, set, selp, slct and testp.
#include <cmath>

#include "simulator/machine/arithmetic/lanewise.hpp"
#include "simulator/machine/arithmetic/relation.hpp"

namespace kata::sim::arithmetic {
namespace {

struct IntComparison {
  IntType type;
  Relation relation;
};

u64 compare_integers(IntComparison mode, u64 a, u64 b) {
  return holds(mode.relation, mode.type.rank(a), mode.type.rank(b));
}
u32 compare_floats(Relation relation, float a, float b) { return holds<u32>(relation, a, b); }
u32 compare_doubles(Relation relation, double a, double b) { return holds(relation, a, b); }

enum class Combination : std::uint8_t { with_and, with_or, with_xor, none };

/// What `set` writes for true.
enum class Truth : std::uint8_t { unsigned_ones, signed_ones, one };

/// Any form of setp or set.
struct Comparison {
  Relation relation : 4;
  Combination combination : 2;
  bool ftz : 1;
  bool packed : 1;  ///< Two halves, compared separately.

  std::uint8_t bits : 7;  ///< Of a source.
  bool is_signed : 1;
  bool is_float : 1;
  FloatFormat format : 3;

  Truth truth : 2;
  bool wide_result : 1;  ///< 32 bits, not 16.
  FloatFormat result_format : 3;

  [[nodiscard]] bool test(u64 a, u64 b) const {
    if (!is_float) return compare_integers({{bits, is_signed}, relation}, a, b) != 0;
    if (ftz) a = flush_subnormal(format, a), b = flush_subnormal(format, b);
    return holds(relation, to_double(format, a), to_double(format, b)) != 0;
  }

  [[nodiscard]] bool combine(bool outcome, bool other) const {
    switch (combination) {
      case Combination::with_and:
        return outcome && other;
      case Combination::with_or:
        return outcome || other;
      case Combination::with_xor:
        return outcome != other;
      default:
        return outcome;
    }
  }
};

TwoResults set_predicates(Comparison mode, u64 a, u64 b, bool c) {
  const bool first = mode.test(a, b);
  const bool second = mode.packed ? mode.test(a >> 16, b >> 16) : !first;
  return {mode.combine(first, c), mode.combine(second, c)};
}
bool set_predicate(Comparison mode, u64 a, u64 b, bool c) {
  return mode.combine(mode.test(a, b), c);
}

u64 set_value(Comparison mode, u64 a, u64 b, bool c) {
  const std::uint8_t bits = mode.wide_result ? 32 : 16;
  const IntType result{bits, mode.truth == Truth::signed_ones};
  const u64 truth = mode.truth == Truth::one ? from_double(mode.result_format, 1) : ~u64{0};
  const u64 first = set_predicate(mode, a, b, c) ? truth : 0;
  if (!mode.packed) return result.extend(first);
  const u64 second = set_predicate(mode, a >> 16, b >> 16, c) ? truth : 0;
  return result.extend(second << 16 | (first & 0xffff));
}

template <auto function>
auto uncombined(Comparison mode, u64 a, u64 b) {
  return function(mode, a, b, false);
}

template <auto function>
Implementation implement(Comparison mode) {
  return mode.combination == Combination::none ? active_lanes<uncombined<function>>(mode)
                                               : active_lanes<function>(mode);
}

bool is_comparable(const ptx::Type& type) {
  return type.bits >= 16 && type.bits <= 64 && type.name != "tf32";
}

std::optional<Comparison> take_comparison(Form& form, const ptx::Type& source) {
  const auto relation = take_relation(form, source.kind);
  if (!relation || !is_comparable(source)) return std::nullopt;
  const auto format = find_float_format(source.name);
  Comparison mode{};
  mode.relation = *relation;
  mode.combination =
      form.take_one_of<Combination>({"and", "or", "xor"}).value_or(Combination::none);
  mode.ftz = (format == FloatFormat::f32 || format == FloatFormat::f16) && form.take("ftz");
  mode.packed = source.name.ends_with("x2");
  mode.bits = source.bits;
  mode.is_signed = IntType::of(source).is_signed;
  mode.is_float = format.has_value();
  mode.format = format.value_or(FloatFormat::f32);
  return mode;
}

Decoded decode_setp(Form& form) {
  const auto mode = take_comparison(form, form.type());
  if (!mode || form.type_count() != 1) return std::nullopt;
  if (form.results() == 2) return implement<set_predicates>(*mode);
  if (mode->combination == Combination::none && !mode->ftz) {
    if (!mode->is_float)
      return active_lanes<compare_integers>({IntType::of(form.type()), mode->relation});
    if (form.typed({"f32"})) return every_lane<compare_floats>(mode->relation);
    if (form.typed({"f64"})) return every_lane<compare_doubles>(mode->relation);
  }
  return implement<set_predicate>(*mode);
}

Decoded decode_set(Form& form) {
  const ptx::Type result = form.type(0);
  auto mode = take_comparison(form, form.type(1));
  if (!mode || form.type_count() != 2 || !is_comparable(result) || result.bits == 64)
    return std::nullopt;
  mode->wide_result = result.bits == 32;
  if (const auto format = find_float_format(result.name)) {
    if (result.name.ends_with("x2") != mode->packed) return std::nullopt;
    mode->truth = Truth::one;
    mode->result_format = *format;
  } else {
    mode->truth = IntType::of(result).is_signed ? Truth::signed_ones : Truth::unsigned_ones;
  }
  return implement<set_value>(*mode);
}

u64 select(IntType type, u64 a, u64 b, u64 predicate) {
  const u64 takes_a = -(predicate & 1);
  return type.extend((a & takes_a) | (b & ~takes_a));
}
u64 select_by_integer(IntType type, u64 a, u64 b, s32 c) { return select(type, a, b, c >= 0); }
u64 select_by_float(IntType type, u64 a, u64 b, float c) { return select(type, a, b, c >= 0); }
u64 select_by_flushed(IntType type, u64 a, u64 b, u64 c) {
  return select_by_float(type, a, b, from_lane<float>(flush_subnormal(FloatFormat::f32, c)));
}

Decoded decode_selection(Form& form) {
  if (!is_comparable(form.type())) return std::nullopt;
  const IntType type = IntType::of(form.type());
  if (form.is("selp") && form.type_count() == 1) return every_lane<select>(type);
  if (!form.is("slct") || form.type_count() != 2) return std::nullopt;
  if (form.type(1).name == "s32") return active_lanes<select_by_integer>(type);
  if (form.type(1).name != "f32") return std::nullopt;
  return form.take("ftz") ? active_lanes<select_by_flushed>(type)
                          : active_lanes<select_by_float>(type);
}

enum class Property : std::uint8_t { finite, infinite, number, notanumber, normal, subnormal };

template <class Float>
bool has_property(Property property, Float a) {
  switch (property) {
    case Property::finite:
      return std::isfinite(a);
    case Property::infinite:
      return std::isinf(a);
    case Property::number:
      return !std::isnan(a);
    case Property::notanumber:
      return std::isnan(a);
    case Property::normal:
      return std::isnormal(a) || a == 0;  // PTX counts zero as normal.
    default:
      return std::fpclassify(a) == FP_SUBNORMAL;
  }
}

Decoded decode_testp(Form& form) {
  const auto property = form.take_one_of<Property>(
      {"finite", "infinite", "number", "notanumber", "normal", "subnormal"});
  if (property && form.typed({"f32"})) return active_lanes<has_property<float>>(*property);
  if (property && form.typed({"f64"})) return active_lanes<has_property<double>>(*property);
  return std::nullopt;
}

}  // namespace

std::optional<Relation> take_relation(Form& form, ptx::Type::Kind kind) {
  using enum Relation;
  using Names = std::initializer_list<std::pair<std::string_view, Relation>>;
  const auto take = [&](Names names) -> std::optional<Relation> {
    for (const auto& [name, relation] : names)
      if (form.take(name)) return relation;
    return std::nullopt;
  };
  if (const auto relation = take({{"eq", eq}, {"ne", ne}})) return relation;
  if (kind == ptx::Type::Kind::bits) return std::nullopt;
  if (const auto relation = take({{"lt", lt}, {"le", le}, {"gt", gt}, {"ge", ge}})) return relation;
  if (kind == ptx::Type::Kind::unsigned_int)
    return take({{"lo", lt}, {"ls", le}, {"hi", gt}, {"hs", ge}});
  if (kind != ptx::Type::Kind::floating) return std::nullopt;
  return take({{"equ", equ},
               {"neu", neu},
               {"ltu", ltu},
               {"leu", leu},
               {"gtu", gtu},
               {"geu", geu},
               {"num", num},
               {"nan", nan}});
}

Decoded decode_comparison(Form& form) {
  if (form.is("setp")) return decode_setp(form);
  if (form.is("set")) return decode_set(form);
  if (form.is("testp")) return decode_testp(form);
  return decode_selection(form);
}

}  // namespace kata::sim::arithmetic
