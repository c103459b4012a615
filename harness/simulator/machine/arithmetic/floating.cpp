/// @file
/// The f32 and f64 instructions whose results IEEE 754 fixes, done by the host's own unit.
#include <cfenv>
#include <cfloat>

#include "simulator/machine/arithmetic/float_rules.hpp"
#include "simulator/machine/arithmetic/lanewise.hpp"

namespace kata::sim::arithmetic {
namespace {

template <class Float>
struct Operations {
  static Float add(Float a, Float b) { return with_gpu_nan(a + b, a, b); }
  static Float subtract(Float a, Float b) { return with_gpu_nan(a - b, a, b); }
  static Float multiply(Float a, Float b) { return with_gpu_nan(a * b, a, b); }
  static Float fuse(Float a, Float b, Float c) { return with_gpu_nan(std::fma(a, b, c), a, c, b); }
  static Float divide(Float a, Float b) { return with_gpu_nan(a / b, b, a); }
  static Float reciprocal(Float a) { return with_gpu_nan(1 / a, a); }
  static Float root(Float a) { return with_gpu_nan(std::sqrt(a), a); }
  static Float negate(Float a) { return with_gpu_nan(-a, a); }
  static Float absolute(Float a) { return with_gpu_nan(std::fabs(a), a); }
  static Float minimum(Float a, Float b) { return with_gpu_nan(lesser(a, b), a, b); }
  static Float maximum(Float a, Float b) { return with_gpu_nan(greater(a, b), a, b); }
  static Float minimum_or_nan(Float a, Float b) {
    return std::isunordered(a, b) ? add(a, b) : lesser(a, b);
  }
  static Float maximum_or_nan(Float a, Float b) {
    return std::isunordered(a, b) ? add(a, b) : greater(a, b);
  }
  static Float copy_sign(Float sign, Float magnitude) { return std::copysign(magnitude, sign); }
};

/// `.ftz` goes by the result at full precision, so a value that reached the normal range only by
/// a subnormal's coarser rounding is flushed too. Twice the result shows which those are.
struct Flushing {
  using Do = Operations<float>;

  static float unless_tiny(float result, float twice) {
    return std::fabs(twice) < 2 * FLT_MIN ? std::copysign(0.0F, result) : result;
  }
  static float multiply(float a, float b) { return unless_tiny(Do::multiply(a, b), 2 * a * b); }
  static float divide(float a, float b) { return unless_tiny(Do::divide(a, b), 2 * a / b); }
  static float reciprocal(float a) { return divide(1, a); }
  static float fuse(float a, float b, float c) {
    const float result = Do::fuse(a, b, c);
    return std::fabs(result) == FLT_MIN ? unless_tiny(result, std::fma(2 * a, b, 2 * c)) : result;
  }
};

struct FloatMode {
  Rounding rounding = Rounding::nearest_even;
  bool ftz = false, saturate = false;
};

template <auto operation, class Pointer = std::decay_t<decltype(operation)>>
struct Variants;

template <auto operation, class Float, class... Sources>
struct Variants<operation, Float (*)(Sources...)> {
  using Result = Float;

  static Float plain(FloatMode /*mode*/, Sources... sources) { return operation(sources...); }

  static Float modified(FloatMode mode, Sources... sources) {
    const Float result = mode.ftz ? flushed(operation(flushed(sources)...)) : operation(sources...);
    return mode.saturate ? clamp_to_unit(result) : result;
  }

  /// The loop loads its sources after the first call and stores its results before the second,
  /// which keeps the compiler from moving the arithmetic out from between them.
  static void with_directed_rounding(const ArithmeticOperands& operands) {
    static constexpr int host_modes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
    std::fesetround(host_modes[static_cast<int>(unpack_mode<FloatMode>(operands.mode).rounding)]);
    if (const auto mode = unpack_mode<FloatMode>(operands.mode); mode.ftz || mode.saturate)
      Lanewise<modified>::on_active_lanes(operands);
    else
      Lanewise<plain>::on_every_lane(operands);
    std::fesetround(FE_TONEAREST);
  }
};

template <auto operation>
Implementation implement_modified(FloatMode mode) {
  using Forms = Variants<operation>;
  if (mode.rounding == Rounding::nearest_even) return active_lanes<Forms::modified>(mode);
  return Lanewise<Forms::modified>::implement(Forms::with_directed_rounding, mode);
}

template <auto operation, auto with_ftz = operation>
Implementation implement(FloatMode mode) {
  if (mode.ftz) return implement_modified<with_ftz>(mode);
  if (mode.saturate || mode.rounding != Rounding::nearest_even)
    return implement_modified<operation>(mode);
  return every_lane<Variants<operation>::plain>();
}

/// Which NaN a double becomes takes longer to work out than the result, and seldom matters.
template <auto operation, auto on_host>
[[gnu::flatten]] void on_doubles(Values& result, const Values& a, const Values& b, const Values& c,
                                 u32 mode) {
  std::array<double, warp_size> results;
  u64 any_nan = 0;
  for (int lane = 0; lane < warp_size; ++lane)
    results[lane] =
        on_host(read_lane<double>(a, lane), read_lane<double>(b, lane), read_lane<double>(c, lane));
  for (const double each : results) any_nan |= std::isnan(each) ? ~u64{0} : 0;
  if (any_nan != 0) return Lanewise<Variants<operation>::plain>::at_once(result, a, b, c, mode);
  for (int lane = 0; lane < warp_size; ++lane) write_lane(result, lane, results[lane]);
}

double host_add(double a, double b, double /*c*/) { return a + b; }
double host_subtract(double a, double b, double /*c*/) { return a - b; }
double host_multiply(double a, double b, double /*c*/) { return a * b; }
double host_fuse(double a, double b, double c) { return std::fma(a, b, c); }

template <auto on_host, auto operation, auto with_ftz = operation>
Implementation implement_common(FloatMode mode) {
  Implementation made = implement<operation, with_ftz>(mode);
  if constexpr (sizeof(typename Variants<operation>::Result) == sizeof(double))
    if (made.arithmetic.at_once != nullptr)
      made.arithmetic.at_once = on_doubles<operation, on_host>;
  return made;
}

template <class Float>
Decoded decode(Form& form) {
  using Do = Operations<Float>;
  constexpr bool single = std::is_same_v<Float, float>;
  if (form.is("copysign")) return every_lane<Variants<Do::copy_sign>::plain>();

  FloatMode mode{.ftz = single && form.take("ftz")};
  if (form.is("neg")) return implement<Do::negate>(mode);
  if (form.is("abs")) return implement<Do::absolute>(mode);
  if (single && form.take("NaN")) {
    if (form.is("min")) return implement_modified<Do::minimum_or_nan>(mode);
    if (form.is("max")) return implement_modified<Do::maximum_or_nan>(mode);
    return std::nullopt;
  }
  if (form.is("min")) return implement<Do::minimum>(mode);
  if (form.is("max")) return implement<Do::maximum>(mode);

  const auto rounding = form.take_rounding();
  mode.rounding = rounding.value_or(Rounding::nearest_even);
  if (rounding && form.is("div")) return implement<Do::divide, Flushing::divide>(mode);
  if (rounding && form.is("rcp")) return implement<Do::reciprocal, Flushing::reciprocal>(mode);
  if (rounding && form.is("sqrt")) return implement<Do::root>(mode);

  mode.saturate = single && form.take("sat");
  if (form.is("add")) return implement_common<host_add, Do::add>(mode);
  if (form.is("sub")) return implement_common<host_subtract, Do::subtract>(mode);
  if (form.is("mul"))
    return implement_common<host_multiply, Do::multiply, Flushing::multiply>(mode);
  if (rounding && (form.is("fma") || form.is("mad")))
    return implement_common<host_fuse, Do::fuse, Flushing::fuse>(mode);
  return std::nullopt;
}

}  // namespace

Decoded decode_floating(Form& form) {
  if (form.typed({"f32"})) return decode<float>(form);
  if (form.typed({"f64"})) return decode<double>(form);
  return std::nullopt;
}

}  // namespace kata::sim::arithmetic
