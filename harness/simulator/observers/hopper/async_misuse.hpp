/// @file
/// Reports bulk copies and `wgmma`s whose operands break the hardware's rules.
#pragma once

#include "simulator/observers/finding_log.hpp"

namespace kata::sim {

/// It must be told `in_step`.
class AsyncMisuseDetector : public Observer {
 public:
  explicit AsyncMisuseDetector(FindingLog& log) : log_(log) {}
  void on_async(const AsyncEvent& event) override;

 private:
  FindingLog& log_;
};

}  // namespace kata::sim
