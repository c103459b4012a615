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

/// For a rehearsal of the optimised build. The unoptimised one finds every other fault better, but
/// may have split a vector access into scalar ones that any address suits.
class MisalignmentDetector : public BadAccessDetector {
 public:
  using BadAccessDetector::BadAccessDetector;

  void on_fault(const Fault& fault) override {
    if (fault.kind == Fault::Kind::misaligned) BadAccessDetector::on_fault(fault);
  }
};

}  // namespace kata::sim
