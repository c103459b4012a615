/// @file
/// Work that a thread has started and that runs beside it, such as a `cp.async`.
#pragma once

#include <cstddef>
#include <vector>

#include "simulator/machine/access.hpp"

namespace kata::sim {

class Execution;

/// An access that outlasts its instruction. Its lanes are those that still hold their bytes.
class HeldAccess {
 public:
  explicit HeldAccess(const Access& access);

  /// Those of `lanes` that it has, as an access of their own.
  [[nodiscard]] Access part(LaneMask lanes, Phase phase) const;
  /// A lane of `other` that touches bytes which `lanes` hold, or -1.
  [[nodiscard]] int clash(const Access& other, LaneMask lanes) const;

 private:
  Access access_;
  Word scatter_{};
};

/// It is no thread: neither its own thread's later steps nor a barrier come after it, until a wait
/// completes it. Until then nobody may write its source, or touch its destination.
struct AsyncOperation {
  Site site = 0;
  LaneMask lanes = 0;  ///< Those whose part has not completed.
  Word groups{};       ///< The one that each lane's part belongs to.
  std::vector<HeldAccess> sources, destinations;
  /// What it delivers: as for write_memory().
  std::vector<std::byte> data;
  std::vector<ByteState> states;
};

/// Tells of a write to bytes that one of the block's operations holds.
void check_against_operations(Execution& execution, const Access& write);

/// Delivers the current warp's operations for the active lanes, but for those in each lane's latest
/// `kept` committed groups. With -1, uncommitted ones complete too.
void complete_operations(Execution& execution, std::int32_t kept);

}  // namespace kata::sim
