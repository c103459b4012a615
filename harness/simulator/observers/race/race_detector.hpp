/// @file
/// Finds two accesses to one byte, at least one a write, that nothing puts in order.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <unordered_map>
#include <vector>

#include "simulator/observers/race/race_report.hpp"

namespace kata::sim {

class RaceDetector : public Observer {
 public:
  explicit RaceDetector(FindingLog& log) : log_(log) {}

  void begin_launch(const Launch& launch, const CodeMap& code) override;
  void end_launch() override;
  void begin_block(std::uint32_t block) override { order_.begin_block(block); }
  void end_block(std::uint32_t block) override { order_.end_block(block); }
  void on_access(const Access& access) override;
  void on_copy_landed(const Access& access) override { on_access(access); }
  void on_barrier(std::uint32_t block) override { order_.barrier(block); }
  void on_warp_barrier(const Step& members) override { order_.warp_barrier(members); }
  void on_fence(const Step& step, bool block_scope) override { order_.fence(step, block_scope); }
  void on_arrive(const Step& step, std::uint64_t key) override;
  void on_depart(const Step& step, std::uint64_t key) override;

  /// A copy, fill or library call, between launches.
  void on_transfer(const OperationPtr& operation, const Region& region, Extent extent, bool writes);
  void forget(const Region& region);

 private:
  struct Transfer {
    OperationPtr operation;
    Extent extent;  ///< Its address is an offset in the region.
    bool writes = false;
  };
  struct Shadow {
    std::vector<ShadowPage> pages;
    std::vector<Transfer> transfers;
    std::vector<Transfer> unordered;  ///< Those that the current launch does not follow.
    std::map<std::size_t, OperationPtr> launches;  ///< The latest of each stream to touch it.
    Clock prepared_for = 0;
    bool is_shared = false;
  };
  /// One lane's access to one cell.
  struct Visit {
    const Access* access = nullptr;
    int lane = 0;
    Touch touch;
    ShadowPage* page = nullptr;
    std::size_t cell = 0;
  };
  /// The threads that stored one value in a cell at once, by warp.
  using Agreement = std::vector<std::pair<ThreadId, LaneMask>>;

  Shadow& shadow_of(const Region& region);
  bool read_words_quickly(const Access& access, Shadow& shadow, Touch touch);
  void visit_cells(Visit& visit, Shadow& shadow);
  void read(const Visit& visit);
  void write(const Visit& visit);
  void update(const Visit& visit);
  [[nodiscard]] bool conflicts(const Touch& earlier, const Touch& touch) const;
  [[nodiscard]] bool stores_same_value(const Visit& visit, const Touch& earlier) const;
  [[nodiscard]] bool took_part(const Visit& visit, ThreadId thread) const;
  void found(const Visit& visit, const Touch& earlier, AccessKind earlier_kind);
  void check_against_launches(const Transfer& transfer, const Region& region, const Shadow& shadow);

  FindingLog& log_;
  const CodeMap* code_ = nullptr;
  OperationPtr operation_;
  HappensBefore order_;
  std::unordered_map<const Region*, Shadow> shadows_;
  std::vector<const Region*> shared_regions_;
  /// Accesses before this time are in order with the current one: in shared memory, all before the
  /// last barrier, and with them whatever earlier blocks left there.
  Clock floor_ = 1;
  std::unordered_map<const Touch*, Agreement> agreements_;
  /// A plain read that races with atomics is harmless if a compare-and-swap checks it afterwards.
  /// The region is copied because a shared one does not outlast its block.
  std::map<Site, std::pair<Race, Region>> reads_against_swaps_;
  std::set<Site> swaps_;
};

}  // namespace kata::sim
