/// @file
/// The attributes of a stream, a launch or a kernel node that steer only caches and scheduling.
/// They change no result, so they are checked and kept, and nothing more.
#pragma once

#include <cuda_runtime_api.h>

#include <map>

namespace kata::sim::runtime {

bool is_hint(cudaLaunchAttributeID id);

/// Both calls report an attribute that is no hint, and set() a value that the card refuses.
class Hints {
 public:
  void set(cudaLaunchAttributeID id, cudaLaunchAttributeValue value);
  [[nodiscard]] cudaLaunchAttributeValue get(cudaLaunchAttributeID id) const;

 private:
  std::map<cudaLaunchAttributeID, cudaLaunchAttributeValue> values_;
};

}  // namespace kata::sim::runtime
