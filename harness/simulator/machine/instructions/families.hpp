/// @file
/// The families of instructions. Each function decodes the statement and returns true if it is one
/// of its own. To add a family, declare it here and list it in decoder.cpp.
#pragma once

#include <optional>
#include <string_view>

#include "simulator/machine/decoder.hpp"

namespace kata::sim {

bool decode_async_copy(Decoder& decoder);
bool decode_atomic(Decoder& decoder);
bool decode_barrier(Decoder& decoder);
bool decode_branch(Decoder& decoder);
bool decode_call(Decoder& decoder);
bool decode_collective(Decoder& decoder);
bool decode_compute(Decoder& decoder);
bool decode_load_store(Decoder& decoder);
bool decode_memory_barrier(Decoder& decoder);
bool decode_move(Decoder& decoder);
bool decode_stack(Decoder& decoder);
bool decode_tensor(Decoder& decoder);

// What the families and the decoder share.

/// An arithmetic instruction, without its operands. Throws Unsupported.
Instruction make_compute(const ptx::Opcode& opcode, int results, int sources);
/// Copies its source, cut to `type` and extended again.
Instruction make_move(Slot result, Slot source, const ptx::Type& type);
Instruction make_jump(std::uint32_t target);
Instruction make_return();
/// Makes the jump end its threads instead.
void make_bail_out(Instruction& jump);
/// Stops the launch; `variant` indexes Function::notes.
Instruction make_unsupported(Function& function, std::string what);
/// Reads a special register such as `%tid.x`.
std::optional<Instruction> make_special_read(std::string_view name);
/// The handler for a function that the driver provides, such as `vprintf`; or null.
Handler find_system_call(std::string_view name, std::size_t arguments, std::size_t results);
/// What a load, store or atomic promises.
Ordering ordering_of(const ptx::Opcode& opcode);
/// Delivers all the running lanes' `cp.async` copies.
void land_async_copies(Execution& execution);

}  // namespace kata::sim
