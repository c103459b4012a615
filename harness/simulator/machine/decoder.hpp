/// @file
/// Turns a parsed function into instructions. Each family of opcodes decodes itself through this.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "simulator/machine/instruction.hpp"
#include "simulator/ptx/syntax.hpp"

namespace kata::sim {

/// Thrown for a statement that the machine cannot run. It stops only a thread that reaches it.
struct Unsupported : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class Decoder {
 public:
  Decoder(const ptx::Function& source, Function& function);

  /// Fills the function's code.
  void decode_body();

  // The statement being decoded. These throw Unsupported if it is not as they expect.
  [[nodiscard]] const ptx::Opcode& opcode() const { return *statement_->opcode; }
  [[nodiscard]] std::size_t operand_count() const { return statement_->operands.size(); }
  [[nodiscard]] const ptx::Operand& operand(std::size_t index) const;
  /// The opcode's last type.
  [[nodiscard]] ptx::Type type() const;
  /// The state space that the opcode names first.
  [[nodiscard]] Space space() const;
  [[noreturn]] void refuse() const;

  /// A literal is read as `type`.
  Slot source(const ptx::Operand& operand, const ptx::Type& type = {});
  Slot result(const ptx::Operand& operand);
  /// The elements of a vector or pair, or the operand itself.
  std::vector<Slot> sources(const ptx::Operand& operand, const ptx::Type& type = {});
  std::vector<Slot> results(const ptx::Operand& operand);
  Slot constant(std::uint64_t value);
  Slot temporary();
  [[nodiscard]] Slot carry() const { return carry_; }

  /// The frame's bytes for `alloca`, and the register that counts those taken.
  const Parameter& arena();

  /// An instruction with this handler whose `sources[0]`, `offset` and `space` are the address.
  Instruction access(Handler handler, const ptx::Operand& address, Space space);
  /// The argument or return value of that name, or null.
  const Parameter* find_parameter(std::string_view name);
  /// The offset of an address that lies within one of the kernel's arguments.
  [[nodiscard]] std::optional<std::uint64_t> find_argument(const ptx::Operand& address,
                                                           int bytes) const;
  [[nodiscard]] bool is_predicate(const ptx::Operand& operand) const;
  /// Where the variable that `base + offset` points to is known, its id for the local address.
  std::uint64_t identify_local(const ptx::Operand& base, const ptx::Operand& offset);
  /// Statement indices, which become instruction indices once all are decoded.
  std::vector<std::uint32_t> targets(const ptx::Operand& label);

  /// Appends it, with the statement's guard, opcode and position.
  void emit(Instruction instruction);
  /// Appends an instruction that the PTX does not have, and returns the temporary that it writes.
  Slot emit_helper(Instruction instruction);

  [[nodiscard]] Function& function() { return function_; }

 private:
  void declare_parameters();
  Parameter place(const ptx::Variable& variable);
  std::uint32_t reserve_local(const ptx::Variable& variable);
  /// The declaration, and the number of a register within its range.
  [[nodiscard]] std::pair<const ptx::Variable*, std::uint64_t> look_up(std::string_view name) const;
  /// A name's value as a register plus a constant.
  std::pair<Slot, std::uint64_t> evaluate(std::string_view name);
  Slot compute(const char* opcode, std::vector<Slot> sources);
  void decode_statement();

  const ptx::Function& source_;
  Function& function_;
  const ptx::Statement* statement_ = nullptr;
  std::uint32_t position_ = 0;
  Slot carry_, guard_;
  std::optional<Parameter> arena_;
  std::string_view depot_;
  std::map<std::string_view, std::uint64_t> kernel_parameters_;
  std::uint64_t argument_bytes_ = 0;
  std::map<std::string_view, const ptx::Variable*> formals_;
  std::map<const ptx::Variable*, Parameter> places_;
  std::map<std::pair<const ptx::Variable*, std::uint64_t>, Slot> registers_;
  std::map<std::uint64_t, Slot> constants_;
};

void decode(const ptx::Function& source, Function& function);

}  // namespace kata::sim
