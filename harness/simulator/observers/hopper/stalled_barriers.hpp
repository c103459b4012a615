/// @file
/// Says why threads wait for ever at an `mbarrier`.
#pragma once

#include <map>
#include <optional>

#include "simulator/machine/hopper/events.hpp"
#include "simulator/observers/finding_log.hpp"

namespace kata::sim {

/// It must be told `in_step`.
class StalledBarriers : public Observer {
 public:
  explicit StalledBarriers(const FindingLog& log) : log_(log) {}

  void end_block(std::uint64_t block) override;
  void on_async(const AsyncEvent& event) override;

  /// Of a launch that has hung, or else nothing. Either way it forgets the launch.
  std::optional<events::Finding> take_explanation(bool has_hung);

 private:
  /// A block, and an address in it.
  using Key = std::pair<std::uint64_t, std::uint64_t>;
  struct Barrier {
    BarrierState state{};
    std::int64_t phase = 0, expected_bytes = 0, delivered_bytes = 0;
    std::optional<Site> setting, announcement, copy;
    Region array;  ///< Its data is gone.
  };
  struct Wait {
    Step step;
    Key barrier;
    std::uint64_t tries = 0;
  };

  /// How plainly it is the cause, and not a result, of the hang.
  [[nodiscard]] int blame(const Wait& wait) const;

  const FindingLog& log_;
  std::map<Key, Barrier> barriers_;
  std::map<Key, Wait> waits_;  ///< By block and first thread.
};

}  // namespace kata::sim
