/// @file
/// Finds barriers and warp instructions that only some of their threads reach.
#pragma once

#include "simulator/observers/finding_log.hpp"

namespace kata::sim {

class DivergenceDetector : public Observer {
 public:
  explicit DivergenceDetector(FindingLog& log) : log_(log) {}
  void on_divergent_barrier(const Step& waiting, std::optional<Step> other) override;
  void on_mask_fault(const Step& step, MaskFault fault, LaneMask mask,
                     std::optional<Step> other) override;

 private:
  FindingLog& log_;
};

}  // namespace kata::sim
