/// @file
/// The alignment that ptxas can prove for the integer registers of a function.
#pragma once

#include <cstdint>
#include <string_view>
#include <unordered_map>

#include "simulator/ptx/syntax.hpp"

namespace kata::sim {

/// No access is wider, so no greater alignment matters.
constexpr std::uint32_t widest_access = 16;

/// The largest power of two, up to widest_access, that divides `value`.
constexpr std::uint32_t alignment_of(std::uint64_t value) {
  value |= widest_access;
  return static_cast<std::uint32_t>(value & -value);
}

class Alignments {
 public:
  /// Every variable is taken to start at a multiple of `variable_alignment`.
  Alignments(const ptx::Function& function, std::uint32_t variable_alignment);

  /// Of every value that the register or variable of this name may have.
  [[nodiscard]] std::uint32_t of(std::string_view name) const;

 private:
  [[nodiscard]] std::uint32_t of_operand(const ptx::Operand& operand) const;
  [[nodiscard]] std::uint32_t of_result(const ptx::Statement& statement) const;

  std::uint32_t variable_alignment_;
  std::unordered_map<std::string_view, std::uint32_t> registers_;
};

/// The names of the registers that a statement writes.
std::vector<std::string_view> written_registers(const ptx::Statement& statement);

}  // namespace kata::sim
