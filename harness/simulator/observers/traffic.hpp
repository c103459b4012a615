/// @file
/// Counts a launch's traffic and work, by source line and by allocation.
#pragma once

#include <cstdint>
#include <memory>
#include <unordered_map>
#include <vector>

#include "simulator/counts.hpp"
#include "simulator/machine/observer.hpp"
#include "simulator/observers/busiest_thread.hpp"
#include "simulator/observers/request_cost.hpp"

namespace kata::sim {

/// Serves one launch.
class TrafficCounter : public Observer {
 public:
  TrafficCounter();
  ~TrafficCounter() override;

  void begin_launch(const Launch& launch, const CodeMap& code) override;
  void end_launch() override;
  void end_block(std::uint32_t block) override;
  void on_instruction(const Step& step) override;
  [[nodiscard]] bool wants_instructions() const override { return true; }
  void on_access(const Access& access) override;

  /// Call it after end_launch().
  KernelCounts take_counts() { return std::move(kernel_); }

 private:
  struct SiteTraffic;
  struct ArrayTraffic;
  struct Executions {
    std::uint64_t warps = 0, threads = 0;
    std::uint64_t flops_per_thread = 0;
  };

  /// A shared request waits here, since its lanes in other arrays are told separately.
  struct PendingRequest {
    Access access;
    std::uint64_t instruction = 0;
    Request request;
  };

  SiteTraffic& traffic_at(Site site);
  ArrayTraffic& traffic_on(const Region& region);
  void count_global(const Access& access);
  void count_global_atomic(const Access& access);
  void gather_shared(const Access& access);
  void count_pending_shared();

  const CodeMap* code_ = nullptr;
  KernelCounts kernel_;
  std::uint64_t instructions_ = 0;      ///< So far; it tells one execution of a site from the next.
  std::vector<Executions> executions_;  ///< By site.
  std::vector<std::unique_ptr<SiteTraffic>> traffic_;  ///< By site; null without accesses.
  std::vector<ArrayTraffic> arrays_;
  std::unordered_map<const Region*, std::size_t> array_index_;
  PendingRequest pending_;
  BusiestThread thread_load_bytes_, thread_flops_;
  std::unordered_map<std::uint64_t, std::uint64_t> atomics_by_address_;
};

}  // namespace kata::sim
