/// @file
/// The `.approx` functions of f32 and f64, and `div.full`. PTX gives only a bound on their error,
/// so these return the true value, rounded; their special cases are the GPU's.
#include "simulator/machine/arithmetic/float_rules.hpp"
#include "simulator/machine/arithmetic/lanewise.hpp"

namespace kata::sim::arithmetic {
namespace {

float reciprocal(float a) { return 1 / a; }
float root(float a) { return std::sqrt(a); }
float reciprocal_root(float a) { return static_cast<float>(1 / std::sqrt(double{a})); }
float sine(float a) { return std::sin(flushed(a)); }
float cosine(float a) { return std::cos(a); }
float logarithm(float a) { return std::log2(a); }
float power_of_two(float a) { return std::exp2(a); }
float hyperbolic_tangent(float a) { return std::tanh(a); }
float divide(float a, float b) { return a / b; }

/// It multiplies by the reciprocal, which is zero where it would be subnormal.
float divide_quickly(float a, float b) {
  return std::fabs(b) > 0x1p126F ? a * std::copysign(0.0F, b) : a / b;
}

struct Flush {
  bool ftz = false;
};

template <auto function, class... Sources>
float single_flushed(Plain /*mode*/, Sources... sources) {
  return with_gpu_nan(flushed(function(flushed(sources)...)));
}

template <auto function, class... Sources>
float single_exact(Plain /*mode*/, Sources... sources) {
  return with_gpu_nan(function(sources...));
}

template <auto function>
float single(Flush mode, float a) {
  return mode.ftz ? single_flushed<function>({}, a) : single_exact<function>({}, a);
}

template <auto function>
Implementation unary(Flush mode) {
  return active_lanes<single<function>>(mode);
}

/// For what the host's vector unit has too.
template <auto function, class... Sources>
Implementation at_once(Flush mode) {
  return mode.ftz ? every_lane<single_flushed<function, Sources...>>()
                  : every_lane<single_exact<function, Sources...>>();
}

Decoded decode_single(Form& form) {
  if (form.is("tanh")) return unary<hyperbolic_tangent>({});
  const Flush mode{form.take("ftz")};
  if (form.is("div")) return at_once<divide_quickly, float, float>(mode);
  if (form.is("rcp")) return at_once<reciprocal, float>(mode);
  if (form.is("sqrt")) return at_once<root, float>(mode);
  if (form.is("rsqrt")) return at_once<reciprocal_root, float>(mode);
  if (form.is("sin")) return unary<sine>(mode);
  if (form.is("cos")) return unary<cosine>(mode);
  if (form.is("lg2")) return unary<logarithm>(mode);
  if (form.is("ex2")) return unary<power_of_two>(mode);
  return std::nullopt;
}

double double_reciprocal(Plain /*mode*/, double a) { return 1 / a; }
double double_reciprocal_root(Plain /*mode*/, double a) {
  return with_gpu_nan(static_cast<double>(1 / std::sqrt(static_cast<long double>(a))), a);
}

/// The seeds for Newton's method read and write only the upper word of a double.
template <auto function>
u64 seed(Plain mode, u64 a) {
  constexpr u64 upper_word = 0xffffffff00000000, nan = 0x7fffffff00000000;
  const double result = flushed(function(mode, flushed(from_lane<double>(a & upper_word))));
  return std::isnan(result) ? nan : to_lane(result) & upper_word;
}

Decoded decode_double(Form& form) {
  const bool ftz = form.take("ftz");
  if (form.is("rcp") && ftz) return active_lanes<seed<double_reciprocal>>();
  if (!form.is("rsqrt")) return std::nullopt;
  return ftz ? active_lanes<seed<double_reciprocal_root>>()
             : active_lanes<double_reciprocal_root>();
}

}  // namespace

Decoded decode_approximate(Form& form) {
  if (form.is("div") && form.typed({"f32"}) && form.take("full"))
    return at_once<divide, float, float>({form.take("ftz")});
  if (!form.take("approx")) return std::nullopt;
  if (form.typed({"f32"})) return decode_single(form);
  if (form.typed({"f64"})) return decode_double(form);
  return std::nullopt;
}

}  // namespace kata::sim::arithmetic
