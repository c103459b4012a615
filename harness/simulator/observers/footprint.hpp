/// @file
/// Observers of what a launch touches: to undo it, and to guard the host's memory from it.
#pragma once

#include <cstddef>
#include <map>
#include <utility>
#include <vector>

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

/// The bytes of pinned and managed memory that a launch reads and writes.
class HostFootprint : public Observer {
 public:
  void on_access(const Access& access) override;
  [[nodiscard]] std::vector<Extent> extents(bool written) const;

 private:
  std::map<std::pair<const Region*, bool>, std::pair<std::uint64_t, std::uint64_t>> spans_;
};

}  // namespace kata::sim
