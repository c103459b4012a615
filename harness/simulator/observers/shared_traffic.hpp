/// @file
/// Counts wavefronts in shared memory, for the accesses as ptxas would leave them.
#pragma once

#include <cstdint>

#include "simulator/observers/site_traffic.hpp"

namespace kata::sim {

class SharedTraffic {
 public:
  /// An instruction that is told again, for another array, has the same number. So a request is
  /// held back until the next one, or until take_wavefronts().
  void count(const Access& access, std::uint64_t instruction, const CodeMap& code,
             SiteTraffic& site);

  /// Flushes, and returns the wavefronts of loads and stores since it was last called.
  std::uint32_t take_wavefronts() {
    if (site_ != nullptr) flush();
    return std::exchange(wavefronts_, 0);
  }

 private:
  void flush();
  BankCost cost_of_pieces();

  Access access_;
  Request request_;
  std::uint64_t instruction_ = 0;
  std::uint32_t wavefronts_ = 0;
  SiteTraffic* site_ = nullptr;  ///< Null while no request is held.
  /// By function, and by the alignment of the array.
  MergePlans plans_{"shared"};
};

}  // namespace kata::sim
