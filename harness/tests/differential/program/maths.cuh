// The maths library, and the intrinsics that are more than one instruction.
#pragma once

#include "rows.cuh"

/// Special values in the first lanes, then magnitudes from 1/64 to 16 of either sign.
template <class T>
__device__ T argument(unsigned seed) {
  const T special[] = {0, 1, -1, 0.5, 1e-40f, 12345678.0f, -1e30f, INFINITY, NAN};
  const unsigned index = (threadIdx.x + 5 * seed) % 32, bits = scramble(32 * seed + index);
  if (index < 9) return special[index];
  const T magnitude = (1 + static_cast<T>(bits >> 8) / 16777213) * (1 << bits % 10) / 64;
  return index % 4 == 0 ? -magnitude : magnitude;
}

template <class T>
__global__ void library(Rows rows, void*) {
  const T x = argument<T>(0), y = argument<T>(1);
  int whole = 0;
  T part;
  ROW(sqrt(x)), ROW(x / y), ROW(fmod(x, y)), ROW(remainder(x, y)), ROW(fdim(x, y));
  ROW(floor(x)), ROW(ceil(x)), ROW(trunc(x)), ROW(round(x)), ROW(rint(x)), ROW(llround(x));
  ROW(fmin(x, y)), ROW(fmax(x, y)), ROW(copysign(x, y)), ROW(nextafter(x, y)), ROW(fma(x, y, x));
  ROW(ldexp(x, -130)), ROW(ilogb(x)), ROW(logb(x)), ROW(frexp(x, &whole)), ROW(whole);
  ROW(modf(x, &part)), ROW(part), ROW(isnan(x)), ROW(isinf(x)), ROW(signbit(x));

  rows.group = sizeof(T) == 4 ? "~f32 " : "~f64 ";
  ROW(exp(x)), ROW(exp2(x)), ROW(exp10(x)), ROW(expm1(x)), ROW(pow(x, y)), ROW(cbrt(x));
  ROW(log(x)), ROW(log2(x)), ROW(log10(x)), ROW(log1p(x)), ROW(rsqrt(x)), ROW(hypot(x, y));
  ROW(sin(x)), ROW(cos(x)), ROW(tan(x)), ROW(sinpi(x)), ROW(cospi(x));
  ROW(asin(x)), ROW(acos(x)), ROW(atan(x)), ROW(atan2(x, y));
  ROW(sinh(x)), ROW(cosh(x)), ROW(tanh(x)), ROW(asinh(x)), ROW(acosh(x)), ROW(atanh(x));
  ROW(erf(x)), ROW(erfc(x)), ROW(erfinv(x)), ROW(normcdf(x)), ROW(tgamma(x)), ROW(lgamma(x));
}

__global__ void intrinsics(Rows rows, void*) {
  const unsigned a = scramble(threadIdx.x), b = scramble(a) >> threadIdx.x, c = scramble(b);
  ROW(__brev(a)), ROW(__ffs(b)), ROW(__clzll(b)), ROW(__byte_perm(a, b, c)),
      ROW(__hadd(int(a), int(b)));
  ROW(__urhadd(a, b)), ROW(__mul64hi(-1LL * a * 999, 77777LL * c)), ROW(__sad(a, b, c));
  ROW(__vabs2(a)), ROW(__vabsdiffs4(a, b)), ROW(__vaddss2(a, b)), ROW(__vaddus4(a, b));
  ROW(__vavgs4(a, b)), ROW(__vcmpgts2(a, b)), ROW(__vcmpleu4(a, b)), ROW(__vhaddu4(a, b));
  ROW(__vmaxs4(a, b)), ROW(__vminu2(a, b)), ROW(__vnegss4(a)), ROW(__vsads2(a, b));
  ROW(__vsadu4(a, b)), ROW(__vsetne4(a, b)), ROW(__vsubss4(a, b)), ROW(__vimax3_s32(a, b, c));

  const float x = argument<float>(0), y = argument<float>(1);
  const __half2 h = __floats2half2_rn(x, y), g = __lowhigh2highlow(h);
  const __nv_bfloat162 p = __floats2bfloat162_rn(x, y), q = __lowhigh2highlow(p);
  ROW(h * g + h), ROW(__hmax2(h, g)), ROW(__hgt2(h, g)), ROW(h2floor(h)), ROW(__half2int_rn(h.x));
  ROW(p * q - p), ROW(__hmin2(p, q)), ROW(__hle2(p, q)), ROW(h2ceil(p)), ROW(__habs2(p));
  ROW(__saturatef(x)), ROW(__frsqrt_rn(x)), ROW(__fdiv_rz(x, y)), ROW(__double2half(x));
  rows.group = "~f16 ";
  ROW(hexp(h.x)), ROW(hlog(h.x)), ROW(hsin(h.x)), ROW(hrsqrt(h.x)), ROW(h.x / h.y);
  rows.group = "~f32 ";
  ROW(__expf(x)), ROW(__fdividef(x, y));
}

inline void print_maths() {
  print_rows(library<float>);
  print_rows(library<double>);
  print_rows(intrinsics);
}
