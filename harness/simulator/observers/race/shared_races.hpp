/// @file
/// Finds the races of a block on its shared memory.
///
/// A barrier settles all that came before it, and between two barriers most arrays are only read.
/// So this just keeps a log, and at the barrier checks what touched bytes that somebody wrote.
#pragma once

#include <map>
#include <tuple>
#include <vector>

#include "simulator/machine/journal.hpp"
#include "simulator/observers/race/race_finder.hpp"
#include "simulator/observers/race/race_report.hpp"

namespace kata::sim {

class SharedRaces : public Observer {
 public:
  /// It calls the reporter only through errands in the block's journal.
  SharedRaces(Journal& journal, RaceReporter& reporter);

  [[nodiscard]] Interest interest() const override { return {true, follows_signals_}; }
  void begin_launch(const Launch& launch, const CodeMap& code) override;
  void end_launch() override { check(true); }
  void end_block(std::uint64_t block) override;
  void on_access(const Access& access) override;
  void on_barrier(std::uint64_t /*block*/) override { check(true); }
  void on_warp_barrier(const Step& members) override { log_.add(Journal::WarpBarrier{members}); }
  void on_fence(const Step& step, bool block_scope) override;
  void on_arrive(const Step& step, std::uint64_t key) override;
  void on_depart(const Step& step, std::uint64_t key) override;
  /// A race that came first may be its cause.
  void on_fault(const Fault& /*fault*/) override { check(false); }

 private:
  /// Since the last barrier.
  struct Written {
    const Region* region = nullptr;
    std::uint64_t first = 0, end = 0;
  };

  /// Unless the interval `is_over`, any access may yet meet a write.
  void check(bool is_over);
  [[nodiscard]] bool may_race(const Access& access) const;

  Journal& journal_;
  RaceReporter& reporter_;
  RaceFinder finder_;
  bool follows_signals_ = false;
  Journal log_;
  std::vector<Written> written_;
  bool has_plain_ = false;  ///< Some access since the last barrier was no atomic.
  bool has_checked_ = false;
  /// The first of each kind, and how often it came, in the order of their finding.
  std::vector<std::pair<Race, std::uint64_t>> races_;
  std::map<std::tuple<Site, Site, Distance>, std::size_t> race_places_;
};

}  // namespace kata::sim
