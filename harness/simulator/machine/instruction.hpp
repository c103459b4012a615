/// @file
/// Decoded functions: what the machine executes.
#pragma once

#include <any>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "simulator/machine/access.hpp"
#include "simulator/machine/arithmetic/arithmetic.hpp"
#include "simulator/machine/launch.hpp"
#include "simulator/machine/register.hpp"
#include "simulator/ptx/syntax.hpp"

namespace kata::sim {

class Execution;
class Program;
struct Function;
struct Instruction;

using Handler = void (*)(Execution&, const Instruction&);

/// What the passes may assume of an instruction, and the type of its detail.
enum class Role : std::uint8_t {
  other,  ///< Nothing. Its detail is its own family's.

  // These only write their results, from their sources alone.
  compute,        ///< Computation.
  move,           ///< No detail.
  rearrange,      ///< ValueType: the piece.
  thread_value,   ///< SpecialRegister: one that stays the same while the thread lives.
  launch_value,   ///< LaunchValue.
  local_address,  ///< LocalPlace.
  undefine,       ///< No detail. Its result becomes a variable that nothing has set.

  load,           ///< No detail: `ld`.
  store,          ///< No detail: `st`, with the values after the address.
  atomic,         ///< Update.
  local_load,     ///< LocalPlace, in place of an address.
  local_store,    ///< LocalPlace, in place of an address.
  forget_locals,  ///< LocalArea: bytes that nothing has set.
  call,           ///< Call, of a function that has a body.
  receive,        ///< No detail. A function begins with it; its results are the parameters.
  hand_back,      ///< No detail: `ret`. Its sources are the values returned.
};

/// How an instruction ends its basic block, if it does.
enum class Flow : std::uint8_t {
  next,
  jump,
  leave,
  bail_out,  ///< A kernel's `return` before its first barrier.
};

struct Guard {
  Slot predicate;
  bool negated = false;
  bool may_be_undefined = false;  ///< The function's result then shows it.
};

/// `sources[0]` plus `offset` is the address.
struct MemoryOperand {
  std::int64_t offset = 0;
  Space space = Space::generic;
  Ordering ordering;
  ValueType element;
};

/// What a Role does not tell of an instruction's effect on other threads and on the host.
struct Effects {
  bool writes_at_address : 1 = false;
  bool writes_anywhere : 1 = false;  ///< In global memory that its address does not lead to.
  bool unrepeatable : 1 = false;     ///< Another run of the launch may not be skipped.
  /// Its results come from its sources, the warp and the launch, and never from memory.
  bool self_contained : 1 = false;
  bool calls_runtime : 1 = false;
  /// It belongs to compute capability 9.0's copy engine, warpgroups or clusters, or waits for them.
  bool asynchronous : 1 = false;
  Distance orders = Distance::none;
};

/// Where in the PTX something stands.
struct Whence {
  const ptx::Function* function = nullptr;
  const ptx::Statement* statement = nullptr;  ///< Null before the first.
  std::uint32_t position = 0;                 ///< In ptx::Module::positions.
};

/// The calls that were inlined around an instruction, outermost first.
struct InlinedAt {
  Whence call;
  std::shared_ptr<const InlinedAt> inner;
};

/// What lets the machine do the commonest instructions without calling their handlers.
struct Shortcut {
  WholeWarpCompute compute = nullptr;
  std::uint32_t mode = 0;
  std::uint32_t result = 0;                ///< In bytes from the frame's first register.
  std::array<std::uint32_t, 3> sources{};  ///< Likewise, or from the first constant.
  std::array<bool, 3> is_constant{};
  bool is_wide = false;
  bool is_branch = false;  ///< A `bra`, to `target`.
  std::uint32_t target = 0;
  std::uint32_t next = 0;  ///< The index of the instruction that follows.
};

struct Instruction {
  Shortcut shortcut;
  Handler execute = nullptr;
  std::vector<Slot> results, sources;
  std::optional<Guard> guard;
  Role role = Role::other;
  Flow flow = Flow::next;
  Arithmetic arithmetic;  ///< Of Role::compute and Role::move.
  MemoryOperand memory;
  std::vector<std::uint32_t> targets;  ///< Of a jump.
  /// Diverged lanes run in order of rank, so that they meet again as early as they can.
  std::uint32_t rank = 0;
  std::any detail;
  Effects effects;

  bool synthetic = false;  ///< The decoder added it; the PTX has no such instruction.
  bool in_toolkit = false;
  const ptx::Opcode* opcode = nullptr;
  Whence whence;
  std::shared_ptr<const InlinedAt> inlined_at;

  template <class Detail>
  [[nodiscard]] const Detail& as() const {
    return std::any_cast<const Detail&>(detail);
  }
  template <class Detail>
  [[nodiscard]] Detail& as() {
    return std::any_cast<Detail&>(detail);
  }
  [[nodiscard]] bool is_pure() const { return role >= Role::compute && role <= Role::undefine; }
  /// Makes it do what `other` does, in its own place and under its own guard.
  void become(Instruction other);
};

/// How undefined bytes pass through an instruction that does not mix them all.
enum class ByteFlow : std::uint8_t {
  computed,
  convert,
  select,
  mask,
  merge,
  set_bits,  ///< An `or` in code that builds a word bit by bit.
  shift_left,
  shift_right,
  permute,
  extract,
  insert,
  funnel_left,
  funnel_right,
  exclusive_or,
  look_up,  ///< `lop3`.
  carries,  ///< Each byte of the result is computed from that byte of the sources, and those below.
  halves,   ///< Each half of the result is computed from that half of the sources.
  pair_up   ///< The upper half is computed from the first source, and the lower from the second.
};

/// The computations that the passes look for.
enum class Idiom : std::uint8_t {
  none,
  add_wide,
  shift_wide,
  multiply_wide,
  widen_signed,
  widen_unsigned,
  negate,
  divide_word,
  remainder_word
};

struct Computation {
  ByteFlow byte_flow = ByteFlow::computed;
  Idiom idiom = Idiom::none;
  ptx::Type type = *ptx::find_type("b64");  ///< Of the first two sources.
  int result_bytes = 8;
};

struct SpecialRegister {
  std::uint16_t index = 0, axis = 0;
};

/// The same in every thread of a launch.
struct LaunchValue {
  enum class Source : std::uint8_t { argument, block_size, grid_size };
  Source source = Source::argument;
  std::uint32_t place = 0;  ///< The offset among the arguments, or the axis.
  ValueType element{4};
};

/// A function's local variables, or one argument that is passed in memory. Areas that are never in
/// use together may lie at the same offsets.
struct LocalArea {
  std::uint32_t id = 0;
  std::uint32_t start = 0, bytes = 0;  ///< In the frame.
};

struct LocalPlace {
  LocalArea area;
  std::uint32_t variable = 0;  ///< For Program::local_variable(); zero if it is not known.
  std::uint32_t start = 0;     ///< Of the variable, in the area.
  std::int64_t offset = 0;     ///< From there.

  [[nodiscard]] std::int64_t in_frame() const { return area.start + start + offset; }
};

/// Where an argument or a return value is passed: in local memory, or else in the next register.
using Parameter = std::optional<LocalArea>;

struct Signature {
  std::vector<Parameter> arguments, returns;

  [[nodiscard]] bool suits(const Signature& callee) const;
};

struct Call {
  Signature signature;
  Function* callee = nullptr;  ///< Null if the last source points to it.
};

/// Instructions with the registers, constants and local memory that they use.
struct Body {
  std::vector<Instruction> code;
  std::uint32_t registers = 0;
  std::vector<std::uint64_t> constants;
  std::uint32_t areas = 0, local_bytes = 0;

  Slot new_register() { return {registers++}; }
  Slot constant(std::uint64_t value);

 private:
  std::map<std::uint64_t, Slot> known_constants_;
};

struct Function {
  Program* program = nullptr;
  const ptx::Function* source = nullptr;
  Signature signature;
  std::set<std::uint32_t> shared_arrays;  ///< Those of its program that it names.
  std::uint32_t variable_bytes = 0;       ///< The local memory that its PTX declares.
  /// With a register for each value, to be inlined. Empty until it is decoded.
  std::optional<Body> body;
  bool is_being_decoded = false;

  // What runs. Only functions that are really called get these.
  std::vector<Instruction> code;
  std::vector<Register> constants;
  std::vector<std::pair<Slot, LaunchValue>> launch_values;  ///< Constants that a launch fills in.
  std::uint32_t registers = 0, local_bytes = 0;
  /// The rank of the last real work that every thread does before it returns.
  std::uint32_t last_common_rank = 0;
  /// If no memory decides whether a kernel's loops end: its first so many registers alone do.
  std::optional<std::uint32_t> steering_registers;
  /// A bit for each eight bytes of a kernel's arguments that may lead to memory which it writes.
  /// Empty if it may write anywhere.
  std::optional<std::uint64_t> written_arguments;
};

/// Stands for the opcode of an instruction that the PTX does not have.
const ptx::Opcode& synthetic_opcode();

constexpr std::uint64_t align_up(std::uint64_t offset, std::uint64_t alignment) {
  return (offset + alignment - 1) / alignment * alignment;
}

}  // namespace kata::sim
