/// @file
/// A comparison such as `.le`, as the set of outcomes that make it true.
#pragma once

#include <cstdint>
#include <optional>
#include <type_traits>

#include "simulator/machine/arithmetic/form.hpp"

namespace kata::sim::arithmetic {

/// One bit each for less, equal, greater and unordered.
enum class Relation : std::uint8_t {
  lt = 1,
  eq,
  le,
  gt,
  ne,
  ge,
  num,
  nan,
  ltu,
  equ,
  leu,
  gtu,
  neu,
  geu
};

/// 1 or 0. It has no branches, so that loops over it become vector code.
template <class Result = u64, class Number>
Result holds(Relation relation, Number a, Number b) {
  const auto outcomes = static_cast<Result>(relation);
  const auto when = [](bool condition) { return condition ? ~Result{0} : 0; };
  if constexpr (std::is_floating_point_v<Number>)
    return ((when(a < b) & outcomes) | (when(a == b) & outcomes >> 1) |
            (when(a > b) & outcomes >> 2) | (when(__builtin_isunordered(a, b)) & outcomes >> 3)) &
           1;
  else
    return a < b ? outcomes & 1 : a > b ? outcomes >> 2 & 1 : outcomes >> 1 & 1;
}

/// Takes the modifier that names a relation between values of this kind.
std::optional<Relation> take_relation(Form& form, ptx::Type::Kind kind);

}  // namespace kata::sim::arithmetic
