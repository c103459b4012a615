/// @file
/// Turns a parsed function into instructions. Each family of opcodes decodes itself through this.
#pragma once

#include <initializer_list>
#include <map>
#include <optional>
#include <stdexcept>
#include <string_view>
#include <vector>

#include "simulator/machine/instruction.hpp"
#include "simulator/ptx/syntax.hpp"

namespace kata::sim {

/// Thrown for a statement that the machine cannot run. It stops only a thread that reaches it.
struct Unsupported : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// An argument or return value of a call: bytes of the frame, or else a register.
struct Passed {
  Parameter area;
  Slot slot;
};

class Decoder {
 public:
  /// Fills in the function's signature.
  explicit Decoder(Function& function);

  Body decode_body();

  // The statement being decoded. These throw Unsupported if it is not as they expect.
  [[nodiscard]] const ptx::Opcode& opcode() const { return *statement_->opcode; }
  [[nodiscard]] std::size_t operand_count() const { return statement_->operands.size(); }
  [[nodiscard]] const ptx::Operand& operand(std::size_t index) const;
  /// The opcode's last type.
  [[nodiscard]] ptx::Type type() const;
  [[noreturn]] void refuse() const;

  // A family takes each modifier that it honours. If any is left, the statement is unsupported.
  bool take(std::string_view modifier);
  /// Returns the position of the first of these that is present, and takes only that.
  std::optional<std::size_t> take_one_of(std::initializer_list<std::string_view> modifiers);
  /// The state space that the opcode names first.
  Space take_space();
  /// The semantics and scope of a load, store, atomic or fence.
  Ordering take_ordering();
  /// Those that only advise the caches.
  void take_cache_hints();
  /// For a family that has checked them all in its own way.
  void take_all() { modifiers_.clear(); }

  /// A literal is read as `type`.
  Slot source(const ptx::Operand& operand, const ptx::Type& type = {});
  Slot result(const ptx::Operand& operand);
  /// The elements of a vector or pair, or the operand itself.
  std::vector<Slot> sources(const ptx::Operand& operand, const ptx::Type& type = {});
  std::vector<Slot> results(const ptx::Operand& operand);
  Slot constant(std::uint64_t value) { return body_.constant(value); }
  [[nodiscard]] std::optional<std::uint64_t> value_of(Slot slot) const;
  Slot temporary(int bits = 64);
  /// As declared.
  [[nodiscard]] int bits_of(Slot slot) const { return slot.is_constant ? 64 : bits_[slot.index]; }
  [[nodiscard]] Slot carry() const { return carry_; }
  /// The frame's bytes for `alloca`, and the register that counts those taken.
  const Passed& arena();

  /// An instruction with this handler whose `sources[0]` and MemoryOperand are the address.
  Instruction access(Handler handler, const ptx::Operand& address, Space space);
  /// The argument or return value of that name, or null.
  const Passed* find_parameter(std::string_view name);
  /// The registers in which the function returns its values.
  [[nodiscard]] const std::vector<Slot>& returned() const { return returned_; }
  /// The offset of an address that lies within one of the kernel's arguments.
  [[nodiscard]] std::optional<std::uint32_t> find_argument(const ptx::Operand& address,
                                                           int bytes) const;
  [[nodiscard]] bool is_predicate(const ptx::Operand& operand) const;
  /// The local variable that `base + offset` points to, if it is known.
  std::optional<LocalPlace> identify_local(const ptx::Operand& base, const ptx::Operand& offset);
  /// Statement indices, which become instruction indices once all are decoded.
  std::vector<std::uint32_t> targets(const ptx::Operand& label);

  /// Appends it, with the statement's guard, opcode and position.
  void emit(Instruction instruction);
  /// Appends an instruction that the PTX does not have, and returns the temporary that it writes.
  Slot emit_helper(Instruction instruction);
  /// Likewise, for arithmetic.
  Slot compute(const char* opcode, std::vector<Slot> sources);
  [[nodiscard]] Function& function() { return function_; }

 private:
  void declare_parameters();
  const Passed& place(const ptx::Variable& variable);
  LocalArea reserve_local(const ptx::Variable& variable);
  /// The declaration, and the number of a register within its range.
  [[nodiscard]] std::pair<const ptx::Variable*, std::uint64_t> look_up(std::string_view name) const;
  Slot evaluate(std::string_view name);
  void tie_result_to_arguments();
  void decode_statement();
  [[nodiscard]] std::vector<bool> find_labels();

  Function& function_;
  const ptx::Function& source_;
  Body body_;
  const ptx::Statement* statement_ = nullptr;
  std::vector<std::string_view> modifiers_;  ///< The statement's, not yet taken.
  std::uint32_t position_ = 0;
  std::optional<Guard> guard_;
  /// Such as `tanhf`; nvcc gives no lines to those. Their branches only choose a way to a result,
  /// which may never be used.
  bool is_branching_maths_ = false;
  Slot carry_;
  std::vector<int> bits_;
  std::optional<Passed> arena_;
  std::string_view depot_name_;
  LocalArea depot_;
  std::vector<LocalArea> own_areas_;  ///< Those that the caller does not fill.
  std::vector<Slot> received_, returned_;
  std::map<std::string_view, std::uint64_t> kernel_parameters_;
  std::uint64_t argument_bytes_ = 0;
  std::map<std::string_view, const ptx::Variable*> formals_;
  std::map<const ptx::Variable*, Passed> places_;
  std::map<std::pair<const ptx::Variable*, std::uint64_t>, Slot> registers_;
};

}  // namespace kata::sim
