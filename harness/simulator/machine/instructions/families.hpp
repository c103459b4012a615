/// @file
/// The families of instructions. Each function decodes the statement and returns true if it is one
/// of its own. To add a family, declare it here and list it in decoder.cpp.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "simulator/machine/decoder.hpp"
#include "simulator/machine/update.hpp"

namespace kata::sim {

bool decode_async_copy(Decoder& decoder);
bool decode_atomic(Decoder& decoder);
bool decode_barrier(Decoder& decoder);
bool decode_branch(Decoder& decoder);
bool decode_bulk_copy(Decoder& decoder);
bool decode_call(Decoder& decoder);
bool decode_cluster(Decoder& decoder);
bool decode_collective(Decoder& decoder);
bool decode_compute(Decoder& decoder);
bool decode_fence(Decoder& decoder);
bool decode_load_store(Decoder& decoder);
bool decode_memory_barrier(Decoder& decoder);
bool decode_move(Decoder& decoder);
bool decode_packed(Decoder& decoder);
bool decode_stack(Decoder& decoder);
bool decode_surface(Decoder& decoder);
bool decode_tensor(Decoder& decoder);
bool decode_tensor_map_edit(Decoder& decoder);
bool decode_texture_lookup(Decoder& decoder);
bool decode_texture_query(Decoder& decoder);
bool decode_warpgroup(Decoder& decoder);

// What the families, the decoder and the passes share.

/// An arithmetic instruction, without its operands. Throws Unsupported.
Instruction make_compute(const ptx::Opcode& opcode, int results, int sources);
Instruction make_compute(const Arithmetic& arithmetic, const Computation& computation = {});
/// What an atomic or a reduction does, by the modifier that names it.
Update take_update(Decoder& decoder, const ptx::Type& type);
/// Likewise, by such a name as "add".
Update update_named(std::string_view name, const ptx::Type& type);
Instruction make_move(Slot result, Slot source, bool is_wide = true);
/// Copies its source, cut to `type` and extended again to a register of `bits`.
Instruction make_move(Slot result, Slot source, const ptx::Type& type, int bits);
Instruction make_undefine(Slot result);

/// Without its result.
Instruction make_local_address(const LocalPlace& place);
/// The same load or store, at a place that is known to lie within the frame.
Instruction make_local_access(const Instruction& access, const LocalPlace& place);
Instruction make_forget_locals(const LocalArea& area);

Instruction make_jump(std::uint32_t target);
Instruction make_receive(std::vector<Slot> parameters);
Instruction make_return(std::vector<Slot> values);
/// Makes the jump end its threads instead.
void make_bail_out(Instruction& jump);
/// Stops the launch.
Instruction make_unsupported(std::string what);

/// Reads a special register such as `%tid.x`.
std::optional<Instruction> make_special_read(std::string_view name);
/// Without its result.
Instruction make_launch_value(const LaunchValue& value);
/// A call of a function that the driver provides, such as `vprintf`, without its operands.
std::optional<Instruction> make_system_call(std::string_view name, std::size_t arguments,
                                            std::size_t results);
/// A call of the device runtime, without its operands. It adds the words of structs to `sources`.
std::optional<Instruction> make_runtime_call(Decoder& decoder, std::string_view symbol,
                                             const Signature& signature,
                                             std::vector<Slot>& sources);
/// One lane's `free`. Its block must have the floor.
void free_from_heap(Execution& execution, int lane, std::uint64_t pointer);

/// The threads that a fence or a release with this scope can put in order.
constexpr Distance reach_of(const Ordering& ordering) {
  return ordering.block_scope ? Distance::warps : Distance::blocks;
}

inline void do_nothing(Execution& /*execution*/, const Instruction& /*instruction*/) {}

}  // namespace kata::sim
