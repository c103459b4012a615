/// @file
/// Finds overruns, misaligned accesses, and pointers that a kernel cannot follow.
#pragma once

#include "simulator/observers/finding_log.hpp"

namespace kata::sim {

class BadAccessDetector : public Observer {
 public:
  explicit BadAccessDetector(FindingLog& log) : log_(log) {}
  void on_fault(const Fault& fault) override;

 private:
  FindingLog& log_;
};

}  // namespace kata::sim
