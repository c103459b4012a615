/// @file
/// Arithmetic on f16 and bf16, alone or in pairs. It is done in doubles and rounded once.
#include "simulator/machine/arithmetic/float_rules.hpp"
#include "simulator/machine/arithmetic/lanewise.hpp"

namespace kata::sim::arithmetic {
namespace {

/// An inexact sum is moved to its odd neighbour, so that it cannot pass for a tie when it is
/// rounded again.
double add(double a, double b) {
  const double sum = a + b, b_part = sum - a;
  const double lost = (a - (sum - b_part)) + (b - b_part);
  if (!std::isfinite(sum) || lost == 0 || to_lane(sum) % 2 == 1) return sum;
  return std::nextafter(sum, std::copysign(HUGE_VAL, lost));
}
double subtract(double a, double b) { return add(a, -b); }
double multiply(double a, double b) { return a * b; }
double fuse(double a, double b, double c) { return add(a * b, c); }
double negate(double a) { return -a; }
double absolute(double a) { return std::fabs(a); }
double minimum_or_nan(double a, double b) { return std::isunordered(a, b) ? NAN : lesser(a, b); }
double maximum_or_nan(double a, double b) { return std::isunordered(a, b) ? NAN : greater(a, b); }
double power_of_two(double a) { return std::exp2(a); }
double hyperbolic_tangent(double a) { return std::tanh(a); }

enum class Clamp : std::uint8_t { none, to_unit, to_positive };

struct HalfMode {
  FloatFormat format = FloatFormat::f16;
  bool packed = false, ftz = false;
  Clamp clamp = Clamp::none;

  [[nodiscard]] double read(u64 bits) const {
    return to_double(format, ftz ? flush_subnormal(format, bits) : bits);
  }

  [[nodiscard]] u64 write(double value) const {
    if (clamp == Clamp::to_unit) value = clamp_to_unit(value);
    if (clamp == Clamp::to_positive && value <= 0) value = 0;
    return ftz ? from_double_flushed(format, value) : from_double(format, value);
  }
};

template <auto operation, class... Sources>
u64 on_elements(HalfMode mode, Sources... sources) {
  const u64 low = mode.write(operation(mode.read(sources)...));
  return mode.packed ? mode.write(operation(mode.read(sources >> 16)...)) << 16 | low : low;
}

template <auto operation>
Implementation unary(HalfMode mode) {
  return active_lanes<on_elements<operation, u64>>(mode);
}
template <auto operation>
Implementation binary(HalfMode mode) {
  return active_lanes<on_elements<operation, u64, u64>>(mode);
}

}  // namespace

Decoded decode_half(Form& form) {
  const bool is_f16 = form.typed({"f16", "f16x2"});
  if (!is_f16 && !form.typed({"bf16", "bf16x2"})) return std::nullopt;
  HalfMode mode{is_f16 ? FloatFormat::f16 : FloatFormat::bf16, form.type().bits == 32,
                form.take("ftz")};

  if (form.is("neg")) return unary<negate>(mode);
  if (form.is("abs")) return unary<absolute>(mode);
  if (form.is("min"))
    return form.take("NaN") ? binary<minimum_or_nan>(mode) : binary<lesser<double>>(mode);
  if (form.is("max"))
    return form.take("NaN") ? binary<maximum_or_nan>(mode) : binary<greater<double>>(mode);
  if (form.is("ex2") && form.take("approx")) return unary<power_of_two>(mode);
  if (form.is("tanh") && form.take("approx")) return unary<hyperbolic_tangent>(mode);

  form.take("rn");
  if (form.take("sat"))
    mode.clamp = Clamp::to_unit;
  else if (form.is("fma") && form.take("relu"))
    mode.clamp = Clamp::to_positive;
  if (form.is("add")) return binary<add>(mode);
  if (form.is("sub")) return binary<subtract>(mode);
  if (form.is("mul")) return binary<multiply>(mode);
  if (form.is("fma")) return active_lanes<on_elements<fuse, u64, u64, u64>>(mode);
  return std::nullopt;
}

}  // namespace kata::sim::arithmetic
