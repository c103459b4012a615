/// @file
/// A schedule in the making: a function's statements, and who writes and reads each register.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "simulator/model/schedule.hpp"

namespace kata::sim {

/// Statements go by their place in the function, and registers by their number.
struct Dataflow {
  struct Uses {
    std::vector<std::size_t> writers, readers;
    bool varies = false;  ///< The lanes of a warp may hold different values in it.
  };

  /// The statements from `first` to the `branch` that goes back to it.
  struct Loop {
    std::size_t first = 0, branch = 0;
    [[nodiscard]] bool holds(std::size_t at) const { return first <= at && at <= branch; }
  };

  explicit Dataflow(const ptx::Function& of);

  [[nodiscard]] const ptx::Opcode& opcode(std::size_t at) const {
    return *function.statements[at].opcode;
  }
  /// Null unless some statement writes it.
  [[nodiscard]] const Uses* uses_of(std::string_view name) const;
  /// The register that an access adds its offset to. Empty for other statements.
  [[nodiscard]] std::string_view base_register(std::size_t at) const;
  [[nodiscard]] std::optional<std::size_t> target_of(std::size_t at) const;

  const ptx::Function& function;
  std::vector<Scheduled> code;
  std::vector<Uses> uses;
  std::vector<Loop> loops;  ///< In the order of their ends, so each comes before those around it.

 private:
  void number_results(std::size_t at);
  void number_sources(std::size_t at);
  void find_varying();

  std::unordered_map<std::string_view, std::uint32_t> numbers_;
};

// The steps of plan_schedule, in their order.
/// Makes of neighbouring statements what one machine instruction does.
void select_instructions(Dataflow& flow);
/// Finds which loads can be in flight together, and which atomics the lanes make as one.
void plan_accesses(Dataflow& flow);
/// Predicates short branches, and unrolls short loops.
void plan_branches(Dataflow& flow);

}  // namespace kata::sim
