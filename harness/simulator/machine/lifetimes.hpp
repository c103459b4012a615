/// @file
/// Whether a local variable still exists where a pointer to it is followed.
#pragma once

#include "simulator/machine/call_tree.hpp"
#include "simulator/ptx/debug_info.hpp"

namespace kata::sim {

/// Whether the instruction is the function's own, or was inlined through it.
inline bool stands_in(const Instruction& instruction, const ptx::Function* function) {
  const InlinedAt* at = instruction.inlined_at.get();
  if (instruction.whence.function == function) return true;
  while (at != nullptr && at->call.function != function) at = at->inner.get();
  return at != nullptr;
}

/// Whether its function has returned, for a thread at this point.
inline bool has_expired(const ptx::LocalVariable& variable, Point point) {
  if (variable.owner == nullptr) return false;
  while (point.frame != nullptr && !stands_in(point.instruction(), variable.owner))
    point = point.caller();
  return point.frame == nullptr;
}

}  // namespace kata::sim
