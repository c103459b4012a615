/// @file
/// Runs launches.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <vector>

#include "simulator/machine/call_tree.hpp"
#include "simulator/machine/journal.hpp"
#include "simulator/machine/origins.hpp"
#include "simulator/machine/program.hpp"
#include "simulator/machine/run_options.hpp"

namespace kata::sim {

/// Thrown when a launch cannot go on.
struct Halt : std::runtime_error {
  enum class Reason : std::uint8_t {
    unsupported,
    assertion,
    trap,
    stack_overflow,
    stack_limit,
    bad_call,
    refused,  ///< The card would stop at this instruction, and an AsyncEvent has said why.
    deadlock,
    endless_loop,
    budget,
    sampled,      ///< It would outlast the time limit, so only a spread of its blocks ran.
    stalled,      ///< Likewise, and none of them finished.
    out_of_time,  ///< The time limit came first.
    out_of_memory,
  };

  Halt(Reason reason, std::vector<Step> threads, const std::string& detail = "")
      : std::runtime_error(detail), reason(reason), threads(std::move(threads)) {}

  [[nodiscard]] bool is_too_long() const {
    return reason >= Reason::budget && reason <= Reason::out_of_time;
  }

  Reason reason;
  std::vector<Step> threads;  ///< Where they were, one entry for each distinct site.
  Progress progress;
};

/// Who watches a launch. The three kinds differ in when they are told, and of what.
struct Observers {
  /// Told in the order in which the blocks' effects reach memory, which is the same on any number
  /// of cores. Of accesses they hear those to global memory that the launch may write, and those
  /// by which threads may signal each other.
  std::vector<Observer*> in_order;
  /// Makes those that run beside one block at a time, on its core, and are told at once. They act
  /// on anything shared through errands in the journal.
  std::function<std::vector<std::unique_ptr<Observer>>(Journal&)> beside_block;
  /// Told of everything at once, and of a store to global memory before it takes effect. With any
  /// of these, blocks run one after another on one core, unless they wait for each other.
  std::vector<Observer*> in_step;
};

/// What outlasts a launch.
struct Machine {
  AddressSpace memory;
  FunctionTable functions;
  CallTree calls;
  Origins origins;
  std::uint64_t clock = 0;                ///< Warp instructions so far.
  std::map<int, std::size_t> heap_bytes;  ///< What kernels hold from `malloc`, by device.

  /// Runs every block, and returns what halted it, if anything did.
  std::optional<Halt> run(const Kernel& kernel, const Launch& launch, const RunOptions& options,
                          const Observers& observers);
};

}  // namespace kata::sim
