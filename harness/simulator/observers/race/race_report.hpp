/// @file
/// Turns two conflicting accesses of a launch into a finding.
#pragma once

#include <map>
#include <set>

#include "simulator/observers/finding_log.hpp"
#include "simulator/observers/race/touch.hpp"

namespace kata::sim {

class RaceReporter : public Observer {
 public:
  explicit RaceReporter(FindingLog& log) : log_(log) {}

  [[nodiscard]] Interest interest() const override { return {true, true}; }
  void begin_launch(const Launch& /*launch*/, const CodeMap& code) override { code_ = &code; }
  void end_launch() override;
  void on_access(const Access& access) override {
    if (access.ordering.compare_and_swap) swaps_.insert(access.step.site);
  }

  void report(const Race& race, std::uint64_t count);

 private:
  void add_finding(const Race& race, std::uint64_t count);

  FindingLog& log_;
  const CodeMap* code_ = nullptr;
  /// A plain read that races with atomics is harmless if a compare-and-swap checks it afterwards.
  std::map<Site, Race> reads_against_swaps_;
  std::set<Site> swaps_;
};

/// "reads", "writes" or "atomically updates".
const char* action_of(AccessKind kind);

}  // namespace kata::sim
