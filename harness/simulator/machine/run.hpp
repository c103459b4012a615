/// @file
/// One launch in progress: what all its blocks share, and none changes while they run side by side.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <set>
#include <vector>

#include "simulator/machine/machine.hpp"

namespace kata::sim {

class Run {
 public:
  Run(Machine& machine, const Kernel& kernel, const Launch& launch, const RunOptions& options,
      const Observers& observers);
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;
  ~Run();

  [[nodiscard]] std::uint64_t value_of(const LaunchValue& value) const;
  /// False for memory of a device that is not a peer.
  [[nodiscard]] bool may_reach(const Region& region) const {
    return region.kind != Region::Kind::device || region.device == launch.device ||
           (launch.peer_devices >> region.device & 1) != 0;
  }
  [[nodiscard]] bool may_write(const Region& region) const;
  /// Whether it is a variable, or an argument points into it.
  [[nodiscard]] bool is_given(const Region& region) const;

  // The kernels' own heap. Only a block that has the floor may use it.
  /// Null if the heap is full.
  Region* allocate(std::size_t size);
  void release(Region& region);
  std::optional<Site> failed_malloc;

  Machine& machine;
  const Kernel& kernel;
  const Launch& launch;
  const RunOptions& options;
  const Observers& observers;
  Frame* entry = nullptr;
  Region parameters;
  std::vector<Register> constants;   ///< The kernel's own, with this launch's values.
  std::uint64_t grid_workspace = 0;  ///< Where cooperative groups keep the grid's barrier.
  /// `threadIdx.x`, `.y` and `.z` of each warp of a block.
  std::vector<std::array<Values, 3>> thread_coordinates;

 private:
  void find_written_regions();

  std::vector<std::byte> arguments_;
  ByteStates argument_states_;
  std::optional<std::set<const Region*>> written_;  ///< Empty if it may be any.
  std::set<Region*> rehearsed_allocations_;
};

}  // namespace kata::sim
