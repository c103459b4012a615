/// @file
/// Turns the addresses of a warp's lanes into places in regions, and tells of those that are none.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "simulator/machine/definedness.hpp"
#include "simulator/machine/execution.hpp"

namespace kata::sim {

/// The lanes of an access that reach the same memory.
struct Target {
  Region* region = nullptr;  ///< Null for the lanes' own stacks.
  std::byte* data = nullptr;
  ByteState* state = nullptr;
  LaneMask lanes = 0;
  LaneValues offsets;  ///< In `data` and `state`.

  [[nodiscard]] bool is_observed() const { return region && region->space != Space::param; }
};

/// `for (Targets targets(...); targets.next();)` visits the valid lanes, a region at a time.
class Targets : public Target {
 public:
  /// For the address in `sources[0]`, `offset` and `space`, in the active lanes.
  Targets(Execution& execution, const Instruction& instruction, AccessKind kind,
          std::uint32_t size);
  /// `alignment` is a power of two.
  Targets(Execution& execution, const LaneValues& bases, std::int64_t offset, Space space,
          LaneMask which, AccessKind kind, std::uint32_t size, std::uint32_t alignment);

  bool next();

  /// What to tell the observers of the current target.
  [[nodiscard]] Access access(const Ordering& ordering = {}) const {
    return {execution_.step(lanes), kind_, region, &offsets, size_, false, ordering};
  }

  /// The origin for an undefined byte that a lane loads from the current target.
  ByteState origin_of(int lane, ByteState byte);

 private:
  Region* find_region(std::uint64_t address);
  void match_region(int lane);
  void match_stack();
  [[nodiscard]] Region local_region(std::uint64_t address) const;
  void fault(Fault::Kind kind, const Region* near, int lane);

  Execution& execution_;
  LaneValues addresses_;
  LaneMask remaining_;
  AccessKind kind_;
  std::uint32_t size_, alignment_;
};

/// Loads `bytes` from each valid lane's offset plus `skip`, with their state, into a register.
void load_element(Execution& execution, Targets& targets, std::size_t skip, int bytes,
                  bool is_signed, Register& result);

/// Stores the low `bytes` of a register likewise, and tells of computed undefined values.
void store_element(Execution& execution, const Targets& targets, std::size_t skip, int bytes,
                   const Register& source);

}  // namespace kata::sim
