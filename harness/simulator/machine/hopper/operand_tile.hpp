/// @file
/// A `wgmma`'s A or B: a warp's lines of it, from shared memory by a descriptor or from registers.
#pragma once

#include <span>
#include <vector>

#include "simulator/machine/definedness.hpp"
#include "simulator/machine/tensor/fragment.hpp"

namespace kata::sim {

/// Of each line, which is a row of A or a column of B, one instruction takes so many bytes.
constexpr int product_depth_bytes = 32;
/// Each warp of a warpgroup works out so many rows of the 64.
constexpr int rows_per_warp = 16;

struct OperandTile {
  OperandTile(const tensor::Element& element, int lines)
      : lines(lines),
        depth(8 * product_depth_bytes / element.bits),
        values(std::size_t(lines) * depth),
        origins(lines) {}

  int lines, depth;
  std::vector<double> values;      ///< Of all the lines at one depth, and then at the next.
  std::vector<ByteState> origins;  ///< For each line, of some undefined element.
};

/// Takes `lines` from `first_line` on. Unless `is_transposed`, a line's elements are neighbours.
OperandTile read_described_tile(Execution& execution, std::uint64_t descriptor,
                                const tensor::Element& element, int first_line, int lines,
                                bool is_transposed);
OperandTile read_register_tile(Execution& execution, std::span<const Slot> slots,
                               const tensor::Element& element);

}  // namespace kata::sim
