/// @file
/// How long atomics in global memory wait for each other.
///
/// L2 carries them out. In one step a slice of it updates any words of one sector, each once.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "simulator/counts.hpp"
#include "simulator/model/measured.hpp"
#include "simulator/model/swap_loops.hpp"
#include "simulator/observers/request_cost.hpp"

namespace kata::sim {

struct AtomicForm {
  bool is_floating = false;
  bool joins_lanes = false;  ///< ptxas makes one atomic of the warp's.
  bool is_returned = false;  ///< Something reads its result.
  bool swaps = false;        ///< It is a compare-and-swap.
  bool compares = false;     ///< It is that, a minimum or a maximum.
};

class AtomicQueues {
 public:
  explicit AtomicQueues(std::uint64_t wave) : wave_(wave) {}

  /// The request's addresses are offsets in the array with this number.
  void add(const Request& request, std::uint64_t array, AtomicForm form, Counts& counts);
  /// Those that the lanes of a load would have gone on to, had they not seen an atomic's result.
  void add_skipped(const Request& look, std::uint64_t array, AtomicForm form, Counts& counts);
  void swap(const Step& step, LaneMask changed) { swap_loops_.succeed(step, changed); }
  void end_block();
  /// Fills in the launch's longest queues.
  void finish(KernelCounts& kernel);

 private:
  void enqueue(const Request& request, std::span<const std::uint64_t> addresses, AtomicForm form,
               Counts& counts);
  /// Adds the longest queue among the blocks that have run lately, and forgets those.
  void close_queues();

  std::uint64_t wave_, recent_blocks_ = 0;
  double longest_queues_ = 0;  ///< In clocks.
  double steps_to_count_ = 0;  ///< Less than one.
  SwapLoops swap_loops_;
  Counts* swap_counts_ = nullptr;  ///< Of the last compare-and-swap.
  std::array<std::unordered_map<std::uint64_t, std::uint64_t>, 2> by_address_;  ///< Floats second.
  std::array<double, measured::l2_slices> slice_steps_{};
  std::vector<std::uint64_t> float_steps_;  ///< By sector, folded.
};

}  // namespace kata::sim
