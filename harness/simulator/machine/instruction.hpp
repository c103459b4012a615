/// @file
/// Decoded functions: what the machine executes.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "simulator/machine/arithmetic/arithmetic.hpp"
#include "simulator/machine/lanes.hpp"
#include "simulator/machine/memory.hpp"
#include "simulator/machine/observer.hpp"
#include "simulator/ptx/syntax.hpp"

namespace kata::sim {

class Execution;
class Program;
struct Function;
struct Instruction;

/// A value for each lane, and what is known of the lanes in which it is undefined.
struct alignas(32) Register {
  LaneValues lanes{};
  LaneMask undefined = 0;
  /// The undefined lanes that have an entry below. Nothing ever wrote the others.
  LaneMask described = 0;
  std::array<std::uint8_t, warp_size> undefined_bytes{};  ///< A bit for each byte.
  std::array<ByteState, warp_size> origin{};
};

/// A register of the running function's frame, or one of its constants.
struct Slot {
  std::uint32_t index : 31 = 0;
  std::uint32_t is_constant : 1 = 0;
};

/// Holds the address of the frame's local memory.
constexpr Slot frame_pointer{0};

/// Where an argument or a return value is passed: a register, or bytes of the local frame.
struct Parameter {
  std::uint32_t local_size = 0;  ///< Zero for a register.
  std::uint32_t local_offset = 0;
  Slot slot;
};

/// How undefined bytes pass through an instruction that only moves bits about.
enum class ByteFlow : std::uint8_t {
  computed,
  convert,
  select,
  mask,
  merge,
  shift_left,
  shift_right,
  permute,
  extract,
  insert
};

/// How an instruction ends its basic block, if it does.
enum class Flow : std::uint8_t {
  next,
  jump,
  leave,
  bail_out,  ///< A kernel's `return` before its first barrier.
};

using Handler = void (*)(Execution&, const Instruction&);

struct Instruction {
  Handler execute = nullptr;
  std::vector<Slot> results, sources;
  Slot guard;
  bool guarded = false, guard_negated = false;
  bool synthetic = false;  ///< The decoder added it; the PTX has no such instruction.
  bool in_toolkit = false;
  Flow flow = Flow::next;
  ByteFlow byte_flow = ByteFlow::computed;
  Arithmetic arithmetic;

  // A memory access: `sources[0]` plus `offset` is its address.
  Space space = Space::generic;
  Ordering ordering;
  std::uint8_t bytes = 0;  ///< Of one element.
  bool is_signed = false;
  std::int64_t offset = 0;

  std::uint32_t variant = 0;           ///< The handler's own to define.
  std::vector<std::uint32_t> targets;  ///< Of a jump.
  /// Of a call. The registers among them are `sources` and `results`, in order.
  std::vector<Parameter> arguments, returns;
  Function* callee = nullptr;

  const ptx::Opcode* opcode = nullptr;
  const ptx::Statement* statement = nullptr;  ///< Null if it is synthetic.
  std::uint32_t position = 0;                 ///< In ptx::Module::positions.
  std::uint32_t basic_block = 0;              ///< The index of its block's first instruction.
  /// Diverged lanes run in order of rank, so that they meet again as early as they can.
  std::uint32_t rank = 0;
};

struct Function {
  Program* program = nullptr;
  std::string_view name;
  const ptx::Function* source = nullptr;
  std::vector<Instruction> code;
  std::vector<Register> constants;
  std::vector<Parameter> parameters, returns;
  std::uint32_t registers = 0;
  /// The first registers live across basic blocks, so they start out undefined. The others are
  /// always written before they are read.
  std::uint32_t lasting_registers = 0;
  std::uint32_t local_bytes = 0;
  /// The rank of the last real work that every thread does before it returns.
  std::uint32_t last_common_rank = 0;
  std::vector<std::uint32_t> shared_arrays;  ///< Those of its program that it names.
  std::vector<Function*> callees;
  bool calls_indirectly = false;
  std::vector<std::string> notes;  ///< What its unsupported instructions are, by `variant`.
};

}  // namespace kata::sim
