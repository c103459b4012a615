/// @file
/// A kernel, and one launch of it.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "simulator/machine/operation.hpp"

namespace kata::sim {

using Dim3 = std::array<std::uint32_t, 3>;

constexpr std::uint64_t volume(const Dim3& size) {
  return std::uint64_t{size[0]} * size[1] * size[2];
}

/// How far apart two threads are.
enum class Distance : std::int8_t { none = -1, lanes, warps, blocks };

/// What a kernel's code may do, whatever its arguments.
struct Conduct {
  /// The furthest threads that it can put in order by finer means than a whole warp's or block's
  /// barrier.
  Distance orders = Distance::none;
  bool talks = false;      ///< It acts on what an atomic or a volatile load reads.
  bool repeatable = true;  ///< It does not print, allocate or read a clock.
  bool recurses = false;
  bool calls_runtime = false;      ///< So it may launch kernels itself.
  bool has_vector_access = false;  ///< Outside the thread's own memory.
  bool has_read_only_load = false;
  bool has_acquire_fence = false;       ///< One that releases nothing.
  bool aliases_dynamic_shared = false;  ///< It names more than one `extern __shared__` array.
  bool is_asynchronous = false;         ///< As Effects::asynchronous.
};

/// What the host can know of a kernel without running it.
struct KernelInfo {
  std::string symbol;  ///< Mangled.
  std::string name;    ///< As in the source, without parameters.
  std::vector<std::size_t> parameter_sizes;
  std::vector<std::size_t> parameter_offsets;  ///< And then that of their end.
  std::uint32_t static_shared_bytes = 0, local_bytes = 0;
  std::uint32_t max_threads = 0;  ///< From `__launch_bounds__`; zero without.
  bool from_toolkit = false;      ///< CUB's or Thrust's own.
  Conduct conduct;
  int capability = 0;          ///< That it was compiled for, as TargetCard::capability.
  Dim3 cluster{};              ///< From `__cluster_dims__`; zeros without.
  bool needs_cluster = false;  ///< So a launch must give its size, if the kernel does not.
  std::uint32_t max_cluster_blocks = 0;  ///< From `__launch_bounds__`; zero without.
};

class DeviceRuntime;

struct Launch {
  const KernelInfo* kernel = nullptr;
  Dim3 grid{}, block{};
  std::uint32_t dynamic_shared_bytes = 0;
  std::uint32_t registers = 0;  ///< For each thread, from ptxas; zero if unknown.
  std::vector<std::vector<std::byte>> arguments;
  bool cooperative = false;
  int device = 0;
  std::uint64_t peer_devices = 0;  ///< A bit for each other device whose memory it may touch.
  std::size_t stack_bytes = 1024, heap_bytes = 8 << 20;  ///< The device's limits.
  OperationPtr operation;
  DeviceRuntime* device_runtime = nullptr;
  Dim3 cluster{1, 1, 1};      ///< In blocks.
  bool has_clusters = false;  ///< It asked for them, even if of one block.
  bool starts_early = false;  ///< On a card, as soon as the last kernel of its stream lets it.
};

}  // namespace kata::sim
