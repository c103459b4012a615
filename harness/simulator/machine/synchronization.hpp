/// @file
/// Lets waiting lanes go on. Implemented beside the instructions that make them wait.
#pragma once

#include "simulator/machine/execution.hpp"

namespace kata::sim {

/// Carries out the current warp's shuffles, votes and so on for which all lanes have arrived.
void complete_collectives(Execution& execution);

/// When nothing in the block can run: tells of a mask that names lanes which will never come, and
/// goes on without them. Returns whether there was one.
bool abandon_collectives(Execution& execution);

/// The lane whose value `lane` gets from a shuffle with these operands. Empty if the instruction is
/// no shuffle.
std::optional<int> shuffled_lane(const Instruction& instruction, int lane, std::uint32_t selector,
                                 std::uint32_t clamp);

/// Opens the block's barrier if every thread has reached it or exited. Returns whether it did.
bool open_block_barrier(Execution& execution);

/// Opens the barriers for part of a block that only exited warps are missing from.
bool open_counted_barriers(Execution& execution);

}  // namespace kata::sim
