/// @file
/// Finds memory that `cudaMemset` has filled with a small number, and a kernel then reads as words.
#pragma once

#include <map>

#include "simulator/observers/finding_log.hpp"
#include "simulator/observers/footprint.hpp"

namespace kata::sim {

class ByteFills {
 public:
  ByteFills(FindingLog& log, const CodeMap& code) : log_(log), code_(code) {}

  /// The fill has just been made.
  void add_fill(const OperationPtr& operation, const Region& region, std::uint8_t value) {
    fills_[&region] = {operation, region.version, value};
  }
  void add_launch(const Footprint& footprint);
  void forget(const Region& region) { fills_.erase(&region); }

 private:
  struct Fill {
    OperationPtr operation;
    std::uint64_t version = 0;  ///< The region's, for as long as it holds nothing else.
    std::uint8_t value = 0;
  };

  FindingLog& log_;
  const CodeMap& code_;
  std::map<const Region*, Fill> fills_;
};

}  // namespace kata::sim
