/// @file
/// Finds overruns, misaligned accesses, and pointers that a kernel cannot follow.
#pragma once

#include <optional>
#include <utility>
#include "simulator/observers/finding_log.hpp"

namespace kata::sim {

class BadAccessDetector : public Observer {
 public:
  explicit BadAccessDetector(FindingLog& log) : log_(log) {}
  void on_fault(const Fault& fault) override;

  /// The first fault since the last call at which a GPU would have stopped the kernel.
  std::optional<Fault::Kind> take_fatal() { return std::exchange(fatal_, std::nullopt); }

 private:
  FindingLog& log_;
  std::optional<Fault::Kind> fatal_;
  std::optional<Site>
      bad_stride_;  ///< The latest. Its rows are misaligned, which needs no telling.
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
