/// @file
/// What the machine tells detectors and counters while a kernel runs.
#pragma once

#include <cstdint>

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

/// A valid access to one region, told before it takes effect. An instruction whose lanes reach
/// several regions is told once for each. Local and parameter memory are not told.
struct Access {
  Step step;
  AccessKind kind = AccessKind::load;
  const Region* region = nullptr;
  const LaneValues* offsets = nullptr;  ///< Of each lane's first byte in the region.
  std::uint32_t size = 0;               ///< Bytes for each lane: a whole vector.
  bool asynchronous = false;            ///< One side of a `cp.async`.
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
};

}  // namespace kata::sim
