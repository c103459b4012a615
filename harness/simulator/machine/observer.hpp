/// @file
/// What the machine tells detectors and counters while a kernel runs.
#pragma once

#include <cstdint>
#include <span>

#include "simulator/machine/code.hpp"
#include "simulator/machine/lanes.hpp"
#include "simulator/machine/launch.hpp"
#include "simulator/machine/memory.hpp"

namespace kata::sim {

/// Some lanes of one warp at one instruction.
struct Step {
  Site site = 0;
  std::uint32_t block = 0;  ///< Linear index in the grid.
  std::uint32_t warp = 0;   ///< Index in the block.
  LaneMask lanes = 0;
};

enum class AccessKind : std::uint8_t { load, store, atomic };

/// What an access promises about other threads.
struct Ordering {
  bool is_volatile = false;
  /// Atomic, relaxed or stronger; or a volatile load that a loop spins on.
  bool strong = false;
  bool releases = false;
  bool block_scope = false, system_scope = false;
  bool compare_and_swap = false;
};

/// A valid access to one region, told before it takes effect. An instruction whose lanes reach
/// several regions is told once for each. Local and parameter memory are not told.
struct Access {
  Step step;
  AccessKind kind = AccessKind::load;
  const Region* region = nullptr;
  const LaneValues* offsets = nullptr;  ///< Of each lane's first byte in the region.
  std::uint32_t size = 0;               ///< Bytes for each lane: a whole vector.
  bool asynchronous = false;            ///< One side of a `cp.async`.
  Ordering ordering;
  LaneMask unchanged = 0;  ///< The lanes of a store that write what is already there.
  std::span<const LaneValues* const> values;  ///< The elements of a store's vector.
};

/// An access that the hardware would not allow, or that misses the array it was meant for.
struct Fault {
  enum class Kind : std::uint8_t {
    out_of_bounds,
    misaligned,
    freed,
    null_pointer,
    wild_pointer,
    host_pointer,
    other_device,
    read_only,
    copy_in_flight,  ///< It reads what a `cp.async` has not yet delivered.
    bad_free,
  };
  Kind kind = Kind::out_of_bounds;
  Step step;  ///< One lane.
  AccessKind access = AccessKind::load;
  const Region* region = nullptr;  ///< Null if the address is near none.
  std::uint64_t address = 0;
  std::uint32_t size = 0;
};

/// Where an undefined value came from.
struct Origin {
  enum class Kind : std::uint8_t { unknown, toolkit, variable, memory, shuffle, copy_in_flight };
  Kind kind = Kind::unknown;
  bool computed = false;  ///< It is no longer a plain copy.
  Site site = 0;          ///< The load, the shuffle, or a variable's first use.
  Region region;          ///< What was loaded from. Its data is gone.
  std::uint64_t offset = 0;
};

enum class Use : std::uint8_t { store, branch, address, print };

enum class MaskFault : std::uint8_t {
  caller_missing,   ///< A lane is not in the mask that it passes.
  never_arrives,    ///< The mask names a lane that waits somewhere else.
  needs_whole_warp  ///< A matrix instruction in part of a warp.
};

class Observer {
 public:
  virtual ~Observer() = default;

  virtual void begin_launch(const Launch& /*launch*/, const CodeMap& /*code*/) {}
  virtual void end_launch() {}
  /// Blocks run one after another, unless one has to wait for a later one.
  virtual void begin_block(std::uint32_t /*block*/) {}
  virtual void end_block(std::uint32_t /*block*/) {}

  /// Every instruction, with the lanes that pass its guard. Only told if wants_instructions().
  virtual void on_instruction(const Step& /*step*/) {}
  [[nodiscard]] virtual bool wants_instructions() const { return false; }

  virtual void on_access(const Access& /*access*/) {}
  /// The wait for a `cp.async`, which may write its shared bytes at any time up to now.
  virtual void on_copy_landed(const Access& /*access*/) {}

  /// Every thread of the block has reached a barrier or exited.
  virtual void on_barrier(std::uint32_t /*block*/) {}
  virtual void on_warp_barrier(const Step& /*members*/) {}
  virtual void on_fence(const Step& /*step*/, bool /*block_scope*/) {}
  /// Threads arrive at, or pass, a barrier for part of a block, which `key` identifies in it.
  virtual void on_arrive(const Step& /*step*/, std::uint64_t /*key*/) {}
  virtual void on_depart(const Step& /*step*/, std::uint64_t /*key*/) {}

  virtual void on_fault(const Fault& /*fault*/) {}
  virtual void on_undefined_use(const Step& /*step*/, Use /*use*/, const Origin& /*origin*/) {}
  /// Threads of one block wait at different barriers. `other` is null if they ran past it.
  virtual void on_divergent_barrier(const Step& /*waiting*/, const Step* /*other*/) {}
  /// `other` is where a lane that the mask names is waiting, or null.
  virtual void on_mask_fault(const Step& /*step*/, MaskFault /*fault*/, LaneMask /*mask*/,
                             const Step* /*other*/) {}
};

}  // namespace kata::sim
