/// @file
/// Counts a launch's traffic and work, by source line and by allocation.
#pragma once

#include <cstdint>
#include <memory>
#include <unordered_set>
#include <vector>

#include "simulator/counts.hpp"
#include "simulator/machine/observer.hpp"
#include "simulator/observers/busiest_thread.hpp"
#include "simulator/observers/copies_in_flight.hpp"
#include "simulator/observers/global_traffic.hpp"
#include "simulator/observers/hopper/stages_in_flight.hpp"
#include "simulator/observers/shared_traffic.hpp"
#include "simulator/observers/site_traffic.hpp"

namespace kata::sim {

/// Serves one launch.
class TrafficCounter : public Observer {
 public:
  [[nodiscard]] Interest interest() const override {
    return {.shared_accesses = true, .global_accesses = true, .instructions = true};
  }
  void begin_launch(const Launch& launch, const CodeMap& code) override;
  void end_launch() override;
  void end_block(std::uint64_t block) override;
  void on_instruction(const Step& step) override;
  void on_access(const Access& access) override;
  void on_async(const AsyncEvent& event) override;

  /// Call it after end_launch().
  KernelCounts take_counts() { return std::move(kernel_); }

 private:
  struct SiteTally {
    std::uint64_t warps = 0, threads = 0;
    std::uint64_t flops_per_thread = 0;
    std::uint64_t overlapped_products = 0;
    bool is_async_copy = false, is_bulk_copy = false, is_product = false;
    std::unique_ptr<SiteTraffic> traffic;  ///< Null until it accesses memory.
  };

  SiteTally& tally_at(Site site);
  void count_shared(const Access& access, SiteTraffic& site);
  void count_global(const Access& access, SiteTraffic& site);
  void count_bulk(const Access& access, SiteTraffic& site);
  void share_waits();
  [[nodiscard]] Counts counts_at(Site site) const;

  const CodeMap* code_ = nullptr;
  const Launch* launch_ = nullptr;
  KernelCounts kernel_;
  std::uint64_t instructions_ = 0;  ///< So far; it tells one execution of a site from the next.
  std::vector<SiteTally> sites_;
  GlobalTraffic global_;
  SharedTraffic shared_;
  CopiesInFlight copies_;
  StagesInFlight stages_;
  std::unordered_set<std::uint64_t> busy_blocks_;  ///< Running, and have touched global memory.
  BusiestThread thread_load_bytes_, thread_flops_;
};

}  // namespace kata::sim
