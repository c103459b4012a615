/// @file
/// What is done to a decoded function before it runs.
///
/// Unoptimised PTX spends nine instructions in ten on moves, calls and addresses. These passes take
/// that out, and erase no bug: every access to memory that other threads can reach stays, in its
/// order and with its line, and so does every read of a variable that nothing has set.
#pragma once

#include <span>
#include <vector>

#include "simulator/machine/instruction.hpp"

namespace kata::sim {

/// Decodes the function, unless that has been done, and simplifies it if its build is unoptimised.
void prepare(Function& function);
/// Gives a prepared function the code that runs.
void finish(Function& function);

/// Makes these areas, and the registers that may be read before they are written, start out unset.
void unset_on_entry(Body& body, std::span<const LocalArea> areas);
/// Turns guards such as `if (i >= n) return;` into exits. As jumps to the kernel's end they would
/// leave no code that all threads run, and hide that others skip a barrier.
void mark_bail_outs(Body& kernel);

/// Drops code that nothing reaches.
void remove_unreachable(Body& body);
/// Shortens chains of jumps, and joins blocks that always follow each other.
void tidy_jumps(Body& body);
/// Makes `a[row][column]` fault if the row has no such column. For code that is as nvcc wrote it.
void bound_columns(Body& body, const Program& program);
/// Where code both sets and clears single bits, it need not clear their word first.
void allow_bitwise_setting(Body& body);

void inline_calls(Function& caller, Body& body);
/// Folds moves, constants and repeated computations, and finds the accesses to fixed local places.
void number_values(Body& body, const Program& program);
void remove_dead_code(Body& body);
/// Keeps in registers the local words that are always set before they are read, and that no pointer
/// reaches. Returns whether there were any.
bool promote_locals(Body& body, const Function& function);
void hoist_invariants(Body& body);

/// Marks the volatile loads that loops spin on.
void find_spins(Body& body);
/// For Function::written_arguments.
std::optional<std::uint64_t> find_written_arguments(const Body& body);
/// The registers on which it depends whether the loops end, unless it also depends on memory.
std::optional<std::vector<bool>> find_steering(const Body& body);
/// Lets the two sides of a move share a register, where they can.
void coalesce_moves(Body& body);
/// Lets values that never live together share a register. Those in `first` get the lowest ones, and
/// share them with no other; it returns how many.
std::uint32_t allocate_registers(Body& body, const std::vector<bool>& first);
/// Finds ranks and basic blocks, and returns Function::last_common_rank.
std::uint32_t rank_instructions(Body& body);

}  // namespace kata::sim
