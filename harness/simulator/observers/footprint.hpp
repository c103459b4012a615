/// @file
/// Observers of what a launch touches: to undo it, and to guard the host's memory from it.
#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <set>
#include <utility>
#include <vector>

#include "simulator/machine/byte_set.hpp"
#include "simulator/machine/observer.hpp"

namespace kata::sim {

/// Saves global memory before a launch first writes it, and puts it back when the launch ends.
class Undo : public Observer {
 public:
  void on_access(const Access& access) override;
  void end_launch() override;

 private:
  std::map<const Region*, std::pair<std::vector<std::byte>, std::vector<ByteState>>> saved_;
};

/// What a launch shares with the host and with other streams.
class Footprint : public Observer {
 public:
  using Touched = std::map<const Region*, std::shared_ptr<ByteSet>>;

  void on_access(const Access& access) override;

  /// Of pinned and managed memory. Volatile and system-wide accesses are left out: those are how a
  /// kernel and the host signal each other.
  Touched host_reads, host_writes;
  /// The global memory that it read in a way that would notice a change from outside.
  std::set<const Region*> polled;
};

}  // namespace kata::sim
