/// @file
/// A tensor map: what the simulator keeps in the 128 opaque bytes of a CUtensorMap.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace kata::sim {

struct TensorElement {
  std::string_view type;  ///< As PTX names it.
  std::uint32_t bytes = 0;
  bool is_floating = false, flushes = false;
};

/// In the order of CUtensorMapDataType.
inline constexpr std::array<TensorElement, 13> tensor_elements{{{"u8", 1},
                                                                {"u16", 2},
                                                                {"u32", 4},
                                                                {"s32", 4},
                                                                {"u64", 8},
                                                                {"s64", 8},
                                                                {"f16", 2, true},
                                                                {"f32", 4, true},
                                                                {"f64", 8, true},
                                                                {"bf16", 2, true},
                                                                {"f32", 4, true, true},
                                                                {"tf32", 4, true},
                                                                {"tf32", 4, true, true}}};

/// The first dimension is the one whose elements are neighbours.
struct TensorMap {
  static constexpr std::size_t bytes = 128, alignment = 64, most_dimensions = 5;
  static constexpr std::uint64_t encoded = 0x70616d726f736e74;

  std::uint64_t mark = encoded;  ///< Tells it from bytes that are no tensor map.
  std::uint64_t address = 0;
  std::array<std::uint64_t, most_dimensions> sizes{};        ///< In elements.
  std::array<std::uint64_t, most_dimensions - 1> strides{};  ///< In bytes, from the second on.
  std::array<std::uint16_t, most_dimensions> box{};
  std::array<std::uint8_t, most_dimensions> steps{};  ///< Between the elements that a copy takes.
  std::uint8_t rank = 0, type = 0;
  std::uint8_t swizzle = 0;  ///< Its span in bytes, or zero.
  bool fills_with_nan = false;

  [[nodiscard]] const TensorElement& element() const { return tensor_elements[type]; }
  /// How many of its box's elements a copy takes. The first dimension has no steps.
  [[nodiscard]] std::uint32_t elements_along(std::size_t axis) const {
    return axis == 0 ? box[0] : (box[axis] + steps[axis] - 1) / steps[axis];
  }
  [[nodiscard]] std::uint64_t box_bytes() const {
    std::uint64_t all = element().bytes;
    for (std::size_t axis = 0; axis < rank; ++axis) all *= elements_along(axis);
    return all;
  }
};
static_assert(sizeof(TensorMap) <= TensorMap::bytes);

/// TensorMap::swizzle, from the number that CUtensorMapSwizzle and `tensormap.replace` give it.
constexpr std::uint8_t swizzle_span(unsigned mode) { return mode == 0 ? 0 : 16 << mode; }

constexpr std::uint32_t swizzle_line = 128;

/// A swizzle exchanges the 16-byte chunks within each `span` bytes, by the number of their 128-byte
/// line. Its pattern starts at line `first_line`, and repeats after eight spans.
constexpr std::uint64_t swizzled(std::uint64_t address, std::uint32_t span,
                                 std::uint32_t first_line = 0) {
  return span == 0 ? address : address ^ ((address / swizzle_line - first_line) << 4 & (span - 1));
}

}  // namespace kata::sim
