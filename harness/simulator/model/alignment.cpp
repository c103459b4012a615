#include "simulator/model/alignment.hpp"

#include <algorithm>

namespace kata::sim {

using Kind = ptx::Operand::Kind;

std::vector<std::string_view> written_registers(const ptx::Statement& statement) {
  if (statement.operands.empty() || statement.operands[0].kind == Kind::address) return {};
  const ptx::Operand& result = statement.operands[0];
  if (result.kind == Kind::name) return {result.name};
  std::vector<std::string_view> names;
  names.reserve(result.items.size());
  for (const ptx::Operand& item : result.items) names.push_back(item.name);
  return names;
}

Alignments::Alignments(const ptx::Function& function, std::uint32_t variable_alignment)
    : variable_alignment_(variable_alignment) {
  // Starting from the best case lets a pointer that a loop advances keep its alignment.
  for (const ptx::Statement& statement : function.statements)
    for (const std::string_view name : written_registers(statement))
      registers_[name] = widest_access;
  for (bool changed = true; changed;) {
    changed = false;
    for (const ptx::Statement& statement : function.statements) {
      const std::uint32_t alignment = of_result(statement);
      for (const std::string_view name : written_registers(statement)) {
        std::uint32_t& known = registers_[name];
        changed |= alignment < known;
        known = std::min(known, alignment);
      }
    }
  }
}

std::uint32_t Alignments::of(std::string_view name) const {
  if (const auto found = registers_.find(name); found != registers_.end()) return found->second;
  const bool is_special_register = name.starts_with('%');
  return is_special_register ? 1 : variable_alignment_;
}

std::uint32_t Alignments::of_operand(const ptx::Operand& operand) const {
  if (operand.kind == Kind::integer) return alignment_of(operand.value);
  return operand.kind == Kind::name ? std::min(of(operand.name), alignment_of(operand.value)) : 1;
}

std::uint32_t Alignments::of_result(const ptx::Statement& statement) const {
  const ptx::Opcode& opcode = *statement.opcode;
  const auto& operands = statement.operands;
  const auto is_floating = [](const ptx::Type& type) {
    return type.kind == ptx::Type::Kind::floating;
  };
  if (operands.size() < 2 || operands[0].kind != Kind::name || opcode.has("hi") ||
      opcode.has("sat") || std::ranges::any_of(opcode.types(), is_floating))
    return 1;

  const auto source = [&](std::size_t i) {
    return i < operands.size() ? of_operand(operands[i]) : 1;
  };
  const std::uint32_t a = source(1), b = source(2), product = alignment_of(a * b);
  if (opcode.is_any({"mov", "cvt", "cvta", "neg"})) return a;
  if (opcode.is_any({"add", "sub", "or", "xor", "selp", "min", "max"})) return std::min(a, b);
  if (opcode.base() == "and") return std::max(a, b);
  if (opcode.base() == "mul") return product;
  if (opcode.base() == "mad") return std::min(product, source(3));
  if (opcode.base() == "shl") {
    const ptx::Operand& places = operands.back();
    if (places.kind != Kind::integer) return a;
    return alignment_of(a << std::min<std::uint64_t>(places.value, widest_access));
  }
  return 1;
}

}  // namespace kata::sim
