/// @file
/// What ptxas makes of a function's statements, as far as their time goes.
///
/// It joins neighbouring operations, predicates short branches, unrolls short counted loops, and
/// starts each instruction as soon as its operands are there, but moves none past a jump.
#pragma once

#include <cstdint>
#include <vector>

#include "simulator/model/instruction_cost.hpp"
#include "simulator/ptx/syntax.hpp"

namespace kata::sim {

struct Scheduled {
  enum class Kind : std::uint8_t {
    plain,
    load,
    exchange,  ///< Between lanes. These keep their order.
    store,     ///< Or an atomic.
    jump,      ///< Or a barrier: all before it has issued when what follows it starts.
    repeat,    ///< The jump back in a loop that is unrolled `ptxas_unrolling` times.
    fence,
    copy,  ///< Asynchronous, as are the next three.
    product,
    commit,
    wait,
  };
  Kind kind = Kind::plain;
  InstructionCost cost;
  std::vector<std::uint32_t> sources, results;  ///< Registers, numbered within the function.
  std::uint8_t space = 0;                       ///< Of an access: those of two spaces never alias.
  bool passes_stores = false;                   ///< A load that no store before it can alias.
  bool joins_lanes = false;  ///< An atomic that ptxas does once for all the lanes on an address.
  bool is_read = false;      ///< An atomic whose result something reads.
  bool is_operand = false;   ///< A constant that what uses it reads by itself.
  std::uint8_t result_words = 1;  ///< The machine registers that each result takes.
  bool has_own_address = false;   ///< A load in a loop, that is at no offset from another one.
  std::uint32_t held_words = 0;   ///< Those that the loops around it keep from trip to trip.
  std::uint32_t kept_groups = 0;  ///< That a wait leaves in flight.
  bool of_products = false;       ///< What a commit or a wait is about.

  void make_operand() {
    is_operand = true;
    cost = {{.issued = 0.5}};
  }
};

constexpr int ptxas_unrolling = 4, scheduled_spaces = 3;

struct Schedule {
  std::vector<Scheduled> statements;
  std::uint32_t registers = 0;
};

Schedule plan_schedule(const ptx::Function& function);

/// For an instruction that stands in no function.
Scheduled schedule_alone(const ptx::Opcode& opcode);

}  // namespace kata::sim
