/// @file
/// Runs launches.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

#include "simulator/machine/call_tree.hpp"
#include "simulator/machine/origins.hpp"
#include "simulator/machine/program.hpp"

namespace kata::sim {

/// Thrown when a launch cannot go on.
struct Halt : std::runtime_error {
  enum class Reason : std::uint8_t {
    unsupported,
    assertion,
    trap,
    stack_overflow,
    bad_call,
    deadlock,
    endless_loop,
    budget,
  };

  Halt(Reason reason, std::vector<Step> threads, const std::string& detail = "")
      : std::runtime_error(detail), reason(reason), threads(std::move(threads)) {}

  Reason reason;
  std::vector<Step> threads;  ///< Where they were, one entry for each distinct site.
};

struct RunOptions {
  std::uint64_t schedule = 0;
  std::uint64_t instruction_budget = 0;
  bool silent = false;  ///< Drops what the kernel prints.
};

/// What outlasts a launch.
struct Machine {
  AddressSpace memory;
  FunctionTable functions;
  CallTree calls;
  Origins origins;
  std::uint64_t clock = 0;  ///< Warp instructions so far.

  /// Runs every block. The caller tells the observers of the launch's beginning and end.
  void run(const Kernel& kernel, const Launch& launch, const RunOptions& options,
           const std::vector<Observer*>& observers);
};

}  // namespace kata::sim
