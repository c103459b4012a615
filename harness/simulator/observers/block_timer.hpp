/// @file
/// Works out how long each block would take with a multiprocessor to itself.
///
/// Each warp keeps the moment at which each of its registers is ready, and barriers carry moments
/// from warp to warp.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <limits>
#include <map>
#include <memory>
#include <unordered_map>
#include <vector>

#include "simulator/counts.hpp"
#include "simulator/machine/observer.hpp"
#include "simulator/model/balance.hpp"
#include "simulator/model/caches.hpp"
#include "simulator/model/sampled.hpp"
#include "simulator/model/schedule.hpp"

namespace kata::sim {

class BlockTimer {
 public:
  BlockTimer(const KernelCounts& launch, const CodeMap& code);

  void issue(const Step& step);
  // These tell more of the instruction that was issued last.
  void add_passes(double passes);
  /// ptxas makes so many accesses of it. This holds from now on.
  void repeat_last(std::size_t accesses);
  void serve(const Served& served);  ///< From global or local memory.
  void note_global_atomic();

  void pass_barrier(std::uint64_t block);
  void arrive(const Step& step, std::uint64_t key);
  void depart(const Step& step, std::uint64_t key);
  void end_block(std::uint64_t block);

  /// Of a site that has been issued.
  [[nodiscard]] const UnitUse& use_at(Site site) const { return sites_[site]->cost.use; }
  [[nodiscard]] bool last_joins_lanes() const { return last_ != nullptr && last_->joins_lanes; }
  [[nodiscard]] bool last_is_read() const { return last_ != nullptr && last_->is_read; }
  [[nodiscard]] bool last_is_operand() const { return last_ != nullptr && last_->is_operand; }
  /// The waits for its results.
  [[nodiscard]] Counts stalls_at(Site site) const;
  /// Leaves out that share of the waits for DRAM.
  [[nodiscard]] BlockTimes finish(double needless_share) const;
  /// In machine instructions.
  [[nodiscard]] const GridWork& work() const { return work_; }
  [[nodiscard]] double issued() const;  ///< Also by blocks that have not ended.

 private:
  static constexpr std::uint32_t levels = 4;
  struct Moment {
    double clocks = 0;
    float in_dram = 0;        ///< As in BlockTimes, on the chain that led to it.
    std::uint32_t cause = 0;  ///< Its site, times `levels`, plus the Level that it waits for.

    void reach(const Moment& other) {
      if (other.clocks > clocks) *this = other;
    }
  };
  /// Of asynchronous copies or products.
  struct Groups {
    Moment latest;
    std::deque<Moment> committed;
  };
  struct WarpTime {
    Moment earliest;  ///< Nothing starts before the last jump.
    Moment issued;    ///< All of its instructions so far have been.
    Moment exchanged;
    std::array<Moment, scheduled_spaces> stored;
    std::vector<Moment> ready;      ///< By register.
    std::vector<Moment> in_flight;  ///< A ring: when each register that a load may fill is free.
    std::size_t next_in_flight = 0;
    double last_from_dram = 0;
    std::uint32_t lines_from_dram = 0;  ///< In flight together, until then.
    std::uint32_t trips = 0;
    LaneMask jumped = 0;  ///< The lanes of its last instruction, if that was a jump.
    std::array<Groups, 2> groups;
  };
  struct BlockTime {
    std::vector<WarpTime> warps;
    std::vector<double> issued;  ///< By warp.
    double start = 0, phase_start = 0, alone = 0;
    double first_atomic = std::numeric_limits<double>::infinity();
    float phase_in_dram = 0;
    UnitUse phase_use, use;
    std::map<std::uint64_t, Moment> arrivals;  ///< By key.
  };
  struct Stalls {
    double clocks = 0;
    std::uint64_t count = 0;
  };

  Scheduled& plan(Site site);
  BlockTime& block_at(std::uint64_t index) {
    return block_ != nullptr && index == block_index_ ? *block_ : find_block(index);
  }
  BlockTime& find_block(std::uint64_t index);
  void stall_until(WarpTime& warp, Moment moment);
  void follow_kind(WarpTime& warp, const Scheduled& plan);
  void set_results();
  Moment end_phase(BlockTime& block) const;

  const CodeMap& code_;
  std::uint32_t warps_, load_registers_;
  std::vector<std::unique_ptr<Scheduled>> sites_;
  std::vector<Stalls> stalls_;  ///< By cause.
  /// With the number of its first register.
  std::unordered_map<const ptx::Function*, std::pair<Schedule, std::uint32_t>> schedules_;
  std::uint32_t registers_ = 0;

  std::unordered_map<std::uint64_t, BlockTime> running_;
  BlockTime spare_;  ///< All its moments are before its start, so its memory serves another block.
  BlockTime* block_ = nullptr;
  std::uint64_t block_index_ = 0;

  // The instruction that was issued last.
  WarpTime* warp_ = nullptr;
  Scheduled* last_ = nullptr;
  Moment start_, done_;
  double passes_ = 0;

  BlockTimes times_;
  double before_atomics_ = 0;
  GridWork work_;
  Balance balance_;
};

}  // namespace kata::sim
