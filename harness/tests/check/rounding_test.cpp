// The rounding limit must admit every honest sum, and no lower precision.

#include <doctest/doctest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <span>
#include <vector>

#include "check/detail/diagnosis.hpp"
#include "check/detail/random.hpp"

namespace {

using kata::detail::Random;

struct Term {
  float a, b;
};
using Terms = std::vector<Term>;

Terms random_terms(Random& random, int n, double low) {
  Terms terms(n);
  for (Term& term : terms)
    term = {static_cast<float>(random.uniform(low, 1)), static_cast<float>(random.uniform(low, 1))};
  return terms;
}

kata::Expected oracle(const Terms& terms) {
  kata::Sum<float> sum;
  for (const auto [a, b] : terms) sum.add(static_cast<double>(a) * b);
  return sum;
}

bool passes(const kata::Expected& expected, double got) {
  return kata::detail::Compared{.got = got, .expected = expected}.passes();
}

float in_order(std::span<const Term> terms) {
  float sum = 0;
  for (const auto [a, b] : terms) sum += a * b;
  return sum;
}

float fused(const Terms& terms) {
  float sum = 0;
  for (const auto [a, b] : terms) sum = std::fma(a, b, sum);
  return sum;
}

float pairwise(std::span<const Term> terms) {
  if (terms.size() == 1) return in_order(terms);
  return pairwise(terms.first(terms.size() / 2)) + pairwise(terms.subspan(terms.size() / 2));
}

/// Term i goes to partial sum i / run % 32: a run of 1 is a warp's stride, of 16 a tile.
float in_partial_sums(const Terms& terms, int run) {
  std::vector<float> partial(32);
  for (std::size_t i = 0; i < terms.size(); ++i) partial[i / run % 32] += terms[i].a * terms[i].b;
  return std::accumulate(partial.begin(), partial.end(), 0.0f);
}

/// Half and TF32 both keep ten bits after the point.
float to_ten_bits(float value) {
  return std::bit_cast<float>((std::bit_cast<std::uint32_t>(value) + 0x1000) & ~0x1fffu);
}

}  // namespace

TEST_CASE("any honest order of summation passes") {
  Random random(1);
  for (const int n : {1, 2, 3, 17, 256, 4096, 60'000})
    for (const double low : {-1.0, 0.0})
      for (int trial = 0; trial < std::clamp(40'000 / n, 2, 200); ++trial) {
        CAPTURE(n);
        CAPTURE(low);
        Terms terms = random_terms(random, n, low);
        const kata::Expected expected = oracle(terms);
        CHECK(passes(expected, in_order(terms)));
        CHECK(passes(expected, fused(terms)));
        CHECK(passes(expected, pairwise(terms)));
        CHECK(passes(expected, in_partial_sums(terms, 1)));
        CHECK(passes(expected, in_partial_sums(terms, 16)));
        std::reverse(terms.begin(), terms.end());
        CHECK(passes(expected, in_order(terms)));
        for (int i = n - 1; i > 0; --i) std::swap(terms[i], terms[random.next() % (i + 1)]);
        CHECK(passes(expected, fused(terms)));
      }
}

TEST_CASE("a sum of squares, as on a Gram matrix's diagonal, passes") {
  Random random(2);
  for (int trial = 0; trial < 100; ++trial) {
    Terms terms = random_terms(random, 5000, -1);
    for (Term& term : terms) term.b = term.a;
    CHECK(passes(oracle(terms), fused(terms)));
  }
}

TEST_CASE("an output of 64 elements never passes with inputs rounded to half or TF32") {
  Random random(3);
  for (const int n : {1, 4, 33, 1024, 4096})
    for (int output = 0; output < 3; ++output) {
      int caught = 0;
      for (int element = 0; element < 64; ++element) {
        Terms terms = random_terms(random, n, -1);
        const kata::Expected expected = oracle(terms);
        for (Term& term : terms) term = {to_ten_bits(term.a), to_ten_bits(term.b)};
        caught += !passes(expected, fused(terms));
      }
      CAPTURE(n);
      CHECK(caught >= 32);
    }
}

TEST_CASE("NaN passes no limit, and infinity only where it is expected") {
  CHECK_FALSE(passes({0, INFINITY}, NAN));
  CHECK_FALSE(passes({NAN, 1}, NAN));
  CHECK_FALSE(passes({1e38, 1e38}, INFINITY));
  CHECK(passes({-INFINITY}, -INFINITY));
}

TEST_CASE("a sum in double is held to double's precision") {
  kata::Sum<double> sum;
  sum.add(0.1);
  sum.add(0.2);
  CHECK(passes(sum, 0.3));
  CHECK_FALSE(passes(sum, 0.3f));
}

TEST_CASE("bfloat16 rounds to nearest, ties to even") {
  CHECK(kata::Bfloat16(1 + 0x1p-8f) == 1.0);
  CHECK(kata::Bfloat16(1 + 0x3p-8f) == 1 + 0x1p-6);
  CHECK(kata::Bfloat16(-1 - 0x1.1p-8f) == -1 - 0x1p-7);
}
