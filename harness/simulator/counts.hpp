/// @file
/// The traffic and work of a launch, counted in its optimised PTX.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "report/finding.hpp"

namespace kata::sim {

/// Requests and wavefronts count warps; bytes, flops and atomics count threads.
struct Counts {
  std::uint64_t global_load_requests = 0, global_store_requests = 0;
  std::uint64_t global_load_sectors = 0, global_store_sectors = 0;
  /// The sectors that each request's distinct bytes would fill if they were packed.
  std::uint64_t ideal_global_load_sectors = 0, ideal_global_store_sectors = 0;
  std::uint64_t global_load_bytes = 0, global_store_bytes = 0;
  std::uint64_t shared_load_requests = 0, shared_store_requests = 0;
  std::uint64_t shared_load_wavefronts = 0, shared_store_wavefronts = 0;
  /// The wavefronts that the same requests would take with no bank conflict.
  std::uint64_t ideal_shared_load_wavefronts = 0, ideal_shared_store_wavefronts = 0;
  std::uint64_t shared_load_bytes = 0, shared_store_bytes = 0;
  std::uint64_t constant_load_bytes = 0, local_bytes = 0;
  std::uint64_t async_copy_bytes = 0;  ///< Also counted as global loads and shared stores.
  std::uint64_t global_atomics = 0, shared_atomics = 0;
  std::uint64_t flops = 0;  ///< Of any precision; an FMA is two.
  std::uint64_t barriers = 0, shuffles = 0;
  std::uint64_t warp_instructions = 0, thread_instructions = 0;

  Counts& operator+=(const Counts& other);
};

struct LineCounts {
  report::SourceLine line;  ///< The innermost line outside the toolkit's headers.
  Counts counts;
};

/// The global traffic on one allocation.
struct ArrayCounts {
  std::string name;
  Counts counts;
};

struct KernelCounts {
  std::string name;  ///< As in the source, without parameters.
  std::array<std::uint32_t, 3> grid{}, block{};
  std::uint32_t shared_bytes = 0;  ///< Static and dynamic, for each block.
  std::uint32_t registers = 0;     ///< For each thread, from ptxas.
  std::uint64_t busiest_thread_global_load_bytes = 0;
  Counts total;
  std::vector<LineCounts> lines;
  std::vector<ArrayCounts> arrays;
};

}  // namespace kata::sim
