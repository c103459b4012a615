/// @file
/// CUDA's device runtime, as the threads of one launch see it.
#pragma once

#include <map>
#include <utility>

#include "simulator/runtime/children.hpp"
#include "simulator/runtime/launches.hpp"

namespace kata::sim::runtime {

class GridRuntime : public DeviceRuntime {
 public:
  /// A launch that a thread has configured, and whose arguments it writes to `buffer`.
  struct Prepared {
    Region* buffer = nullptr;
    std::uint64_t kernel = 0;
    LaunchShape shape;
  };
  /// What one run of the grid has done.
  struct State {
    Binary* binary = nullptr;
    Children children;
    std::map<std::uint64_t, Prepared> prepared;  ///< By the buffer's address.
    std::map<std::pair<std::uint64_t, std::uint32_t>, cudaError_t> last_errors;
  };

  explicit GridRuntime(Binary& binary) : real_{&binary}, rehearsed_{&binary} {}

  std::uint64_t answer(DeviceCall& call) override;
  std::vector<Children::Child> take_children() { return real_.children.take(); }

 private:
  State real_, rehearsed_;
};

}  // namespace kata::sim::runtime
