/// @file
/// Counts a launch's traffic and work, by source line and by allocation.
#pragma once

#include <cstdint>
#include <memory>
#include <unordered_set>
#include <vector>

#include "simulator/counts.hpp"
#include "simulator/machine/observer.hpp"
#include "simulator/observers/block_timer.hpp"
#include "simulator/observers/busiest_thread.hpp"
#include "simulator/observers/copies_in_flight.hpp"
#include "simulator/observers/global_traffic.hpp"
#include "simulator/observers/hopper/stage_timeline.hpp"
#include "simulator/observers/hopper/stages_in_flight.hpp"
#include "simulator/observers/local_traffic.hpp"
#include "simulator/observers/shared_traffic.hpp"
#include "simulator/observers/site_traffic.hpp"
#include "simulator/observers/spread.hpp"

namespace kata::sim {

/// Serves one launch.
class TrafficCounter : public Observer {
 public:
  /// For `is_miniature`, see Caches.
  explicit TrafficCounter(Spills spills = {}, bool is_miniature = false)
      : spills_(spills), is_miniature_(is_miniature) {}

  [[nodiscard]] Interest interest() const override {
    return {.shared_accesses = true,
            .global_accesses = true,
            .instructions = true,
            .operands = has_stack_};
  }
  void begin_launch(const Launch& launch, const CodeMap& code) override;
  void end_launch() override;
  void end_block(std::uint64_t block) override;
  void on_instruction(const Step& step) override;
  void before_execution(const Step& step, const Execution& execution) override;
  void on_barrier(std::uint64_t block) override;
  void on_arrive(const Step& step, std::uint64_t key) override;
  void on_depart(const Step& step, std::uint64_t key) override;
  void on_access(const Access& access) override;
  void on_swap(const Step& step, LaneMask changed) override { global_->count_swap(step, changed); }
  void on_async(const AsyncEvent& event) override;

  // Call these after end_launch().
  /// For a launch that was cut short. Returns false if no block finished.
  bool scale_to_whole_grid();
  KernelCounts take_counts() { return std::move(kernel_); }

 private:
  struct SiteTally {
    std::uint64_t warps = 0, threads = 0;
    std::uint64_t flops_per_thread = 0;
    bool is_async_copy = false, is_bulk_copy = false, is_product = false;
    std::unique_ptr<SiteTraffic> traffic;  ///< Null until it accesses memory.
  };

  SiteTally& tally_at(Site site);
  SiteTraffic& traffic_at(Site site);
  [[nodiscard]] bool is_neighbours(const Step& step, const Region& array) const;
  void count_shared(const Access& access, SiteTraffic& site);
  [[nodiscard]] std::uint32_t shared_atomic_passes(const Access& access) const;
  void count_global(const Access& access, SiteTraffic& site);
  void count_bulk(const Access& access, SiteTraffic& site);
  void count_constant(const Access& access, SiteTraffic& site);
  [[nodiscard]] Counts counts_at(Site site) const;

  const CodeMap* code_ = nullptr;
  const Launch* launch_ = nullptr;
  KernelCounts kernel_;
  std::uint64_t instructions_ = 0;  ///< So far; it tells one execution of a site from the next.
  std::vector<SiteTally> sites_;
  Spills spills_;
  bool is_miniature_, has_stack_ = false;
  // The launch sets these up.
  std::unique_ptr<Caches> caches_;
  std::unique_ptr<BlockTimer> timer_;
  std::unique_ptr<GlobalTraffic> global_;
  std::unique_ptr<LocalTraffic> local_;  ///< Null until it is needed.
  SharedTraffic shared_;
  MergePlans constant_plans_{"const"};
  CopiesInFlight copies_;
  StagesInFlight stages_;
  StageTimeline timeline_;
  std::unordered_set<std::uint64_t> busy_blocks_;  ///< Running, and have touched global memory.
  BusiestThread thread_load_bytes_, thread_flops_;
  SpreadCounter spread_;
};

}  // namespace kata::sim
