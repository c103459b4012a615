/// @file
/// Makes a warp's instruction from a function on one lane.
///
/// The function's first parameter is its mode: a struct of at most four bytes that the decoder
/// fills in. The other parameters are the sources. It returns the result, or a pair of results.
#pragma once

#include <algorithm>
#include <bit>
#include <cstring>
#include <type_traits>
#include <utility>

#include "simulator/machine/arithmetic/form.hpp"

namespace kata::sim::arithmetic {

/// The mode of a function that needs none.
struct Plain {};

using TwoResults = std::pair<u64, u64>;

template <class T>
constexpr T from_lane(u64 lane) {
  if constexpr (std::is_same_v<T, float>)
    return std::bit_cast<float>(static_cast<u32>(lane));
  else if constexpr (std::is_same_v<T, double>)
    return std::bit_cast<double>(lane);
  else if constexpr (std::is_same_v<T, bool>)
    return (lane & 1) != 0;
  else
    return static_cast<T>(lane);
}

template <class T>
constexpr u64 to_lane(T value) {
  if constexpr (std::is_same_v<T, float>)
    return std::bit_cast<u32>(value);
  else if constexpr (std::is_same_v<T, double>)
    return std::bit_cast<u64>(value);
  else
    return static_cast<u64>(value);
}

template <class T>
T read_lane(const Values& source, int lane) {
  if constexpr (std::is_same_v<T, Halves>)
    return {source.low[lane], source.high[lane]};
  else
    return from_lane<T>(sizeof(T) > sizeof(u32) ? source[lane] : source.low[lane]);
}

template <class T>
void write_lane(Values& result, int lane, T value) {
  if constexpr (std::is_same_v<T, Halves>) {
    result.low[lane] = value.low;
    result.high[lane] = value.high;
  } else if constexpr (sizeof(T) > sizeof(u32)) {
    result.set(lane, to_lane(value));
  } else {
    result.low[lane] = to_lane(value);
  }
}

template <class Mode>
Mode unpack_mode(u32 packed) {
  Mode mode;
  std::memcpy(static_cast<void*>(&mode), &packed, sizeof mode);
  return mode;
}

template <auto function, class Pointer = std::decay_t<decltype(function)>>
struct Lanewise;

template <auto function, class Result, class ModeType, class... Sources>
struct Lanewise<function, Result (*)(ModeType, Sources...)> {
  using Mode = ModeType;
  static_assert(sizeof(Mode) <= sizeof(u32) && std::is_trivially_copyable_v<Mode>);
  static constexpr int results = std::is_same_v<Result, TwoResults> ? 2 : 1;

  template <std::size_t... index>
  static void on_lane(const ArithmeticOperands& operands, Mode mode, int lane,
                      std::index_sequence<index...> /*sources*/) {
    const Result result = function(mode, read_lane<Sources>(*operands.sources[index], lane)...);
    if constexpr (results == 2) {
      operands.results[0]->set(lane, result.first);
      operands.results[1]->set(lane, result.second);
    } else {
      write_lane(*operands.results[0], lane, result);
    }
  }

  [[gnu::flatten, gnu::noinline]] static void at_once(Values& result, const Values& a,
                                                      const Values& b, const Values& c,
                                                      u32 packed_mode) {
    static_assert(results == 1 && sizeof...(Sources) <= 3);
    const ArithmeticOperands operands{{&result}, {&a, &b, &c}};
    const auto mode = unpack_mode<Mode>(packed_mode);
    // Two registers are the same or disjoint, so no lane's result is another lane's source.
#ifndef __clang__
#pragma GCC ivdep
#endif
    for (int lane = 0; lane < warp_size; ++lane)
      on_lane(operands, mode, lane, std::index_sequence_for<Sources...>{});
  }

  static void on_every_lane(const ArithmeticOperands& operands) {
    const auto source = [&](std::size_t index) -> const Values& {
      return *operands.sources[std::min(index, sizeof...(Sources) - 1)];
    };
    at_once(*operands.results[0], source(0), source(1), source(2), operands.mode);
  }

  static void on_active_lanes(const ArithmeticOperands& operands) {
    const auto mode = unpack_mode<Mode>(operands.mode);
    for (const int lane : Lanes(operands.lanes))
      on_lane(operands, mode, lane, std::index_sequence_for<Sources...>{});
  }

  static Implementation implement(void (*compute)(const ArithmeticOperands&), Mode mode) {
    u32 packed = 0;
    if constexpr (!std::is_empty_v<Mode>) std::memcpy(&packed, &mode, sizeof mode);
    return {{.compute = compute, .mode = packed, .is_wide = sizeof(Result) > sizeof(u32)},
            results,
            sizeof...(Sources)};
  }
};

/// For a short function without branches, which the compiler turns into vector code.
template <auto function>
Implementation every_lane(typename Lanewise<function>::Mode mode = {}) {
  Implementation made = Lanewise<function>::implement(Lanewise<function>::on_every_lane, mode);
  made.arithmetic.at_once = Lanewise<function>::at_once;
  return made;
}

/// For any other function.
template <auto function>
Implementation active_lanes(typename Lanewise<function>::Mode mode = {}) {
  return Lanewise<function>::implement(Lanewise<function>::on_active_lanes, mode);
}

}  // namespace kata::sim::arithmetic
