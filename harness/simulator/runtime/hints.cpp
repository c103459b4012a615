#include "simulator/runtime/hints.hpp"

#include <algorithm>

#include "simulator/card/target.hpp"
#include "simulator/runtime/mistake.hpp"

namespace kata::sim::runtime {
namespace {

/// A window may cover any addresses, allocated or not.
void check_window(const cudaAccessPolicyWindow& window) {
  if (window.num_bytes > target().access_window_bytes) {
    misuse("cache-limit")
        .with("asked", window.num_bytes)
        .with("limit", target().access_window_bytes)
        .with("property", "accessPolicyMaxWindowSize")
        .refuse(cudaErrorInvalidValue);
  }
  const auto check = [](bool valid, const char* field) {
    if (!valid) misuse("cache-window").with("argument", field).refuse(cudaErrorInvalidValue);
  };
  check(window.hitRatio >= 0 && window.hitRatio <= 1, "hitRatio");
  check(static_cast<unsigned>(window.hitProp) <= cudaAccessPropertyPersisting, "hitProp");
  check(static_cast<unsigned>(window.missProp) <= cudaAccessPropertyStreaming, "missProp");
}

void check_is_hint(cudaLaunchAttributeID id) {
  if (id == cudaLaunchAttributeClusterDimension)
    unsupported("a cluster size as an attribute of a graph's node");
  check_argument(is_hint(id), "attr", id);
}

}  // namespace

bool is_hint(cudaLaunchAttributeID id) {
#if CUDART_VERSION >= 12050
  if (id == cudaLaunchAttributePreferredSharedMemoryCarveout) return true;
#endif
  return id == cudaLaunchAttributeAccessPolicyWindow || id == cudaLaunchAttributePriority ||
         id == cudaLaunchAttributeSynchronizationPolicy || id == cudaLaunchAttributeMemSyncDomain ||
         id == cudaLaunchAttributeMemSyncDomainMap;
}

void Hints::set(cudaLaunchAttributeID id, cudaLaunchAttributeValue value) {
  check_is_hint(id);
  if (id == cudaLaunchAttributeAccessPolicyWindow) check_window(value.accessPolicyWindow);
  if (id == cudaLaunchAttributePriority)
    value.priority = std::clamp(value.priority, target().highest_priority, 0);
  values_[id] = value;
}

cudaLaunchAttributeValue Hints::get(cudaLaunchAttributeID id) const {
  check_is_hint(id);
  const auto found = values_.find(id);
  return found == values_.end() ? cudaLaunchAttributeValue{} : found->second;
}

}  // namespace kata::sim::runtime
