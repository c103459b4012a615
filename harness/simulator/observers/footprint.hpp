/// @file
/// Which bytes of global memory a launch touched, from which instruction, and how.
#pragma once

#include <array>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <tuple>

#include "simulator/machine/observer.hpp"
#include "simulator/observers/byte_set.hpp"

namespace kata::sim {

class Footprint {
 public:
  /// One instruction's in one region.
  struct Print {
    Region* region = nullptr;
    Site site = 0;
    AccessKind kind = AccessKind::load;
    Ordering ordering;
    std::shared_ptr<ByteSet> bytes;
    std::uint64_t version = 0;  ///< The region's, when the instruction first came to it.
  };
  using ByRegion = std::map<Region*, std::shared_ptr<const ByteSet>>;

  /// The set that the access belongs in. Any thread may ask.
  ByteSet& bytes_for(const Access& access);

  /// By address, and then by site.
  [[nodiscard]] std::vector<Print> prints() const;
  /// What it read, or wrote, of pinned and managed memory. Volatile and system-wide accesses are
  /// left out: those are how a kernel and the host signal each other.
  [[nodiscard]] ByRegion shared_with_host(bool writes) const;
  /// The memory that it read in a way that would notice a change from outside.
  [[nodiscard]] std::set<const Region*> polled() const;

 private:
  std::mutex mutex_;
  std::map<std::tuple<std::uint64_t, const Region*, Site, AccessKind, int>, Print> prints_;
};

/// Adds one block after another to a footprint that they all share.
class FootprintRecorder : public Observer {
 public:
  explicit FootprintRecorder(Footprint& footprint) : footprint_(footprint) {}

  [[nodiscard]] Interest interest() const override { return {.global_accesses = true}; }
  void on_access(const Access& access) override;

 private:
  struct Recent {
    const Region* region = nullptr;
    Site site = 0;
    ByteSet* bytes = nullptr;
  };

  Footprint& footprint_;
  std::array<Recent, 256> recent_{};
};

}  // namespace kata::sim
