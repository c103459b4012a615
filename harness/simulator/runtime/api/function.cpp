/// @file
/// A kernel's attributes and occupancy.
#include <algorithm>

#include "simulator/card/target.hpp"
#include "simulator/runtime/clusters.hpp"
#include "simulator/runtime/launches.hpp"
#include "simulator/runtime/mistake.hpp"

using namespace kata::sim;
using namespace kata::sim::runtime;

namespace {

void set_dynamic_shared_limit(Kernel& kernel, int bytes) {
  const KernelInfo& info = kernel.info();
  const std::int64_t most =
      std::int64_t(target().shared_per_block_opt_in()) - info.static_shared_bytes;
  if (bytes < 0 || bytes > most) {
    misuse("shared-limit")
        .with("kernel", info.name)
        .with("asked", bytes)
        .with("limit", most)
        .refuse(cudaErrorInvalidValue);
  }
  kernel.dynamic_shared_limit[this_thread().device] = bytes;
}

}  // namespace

extern "C" {

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* stub) {
  return api(__func__, [&] { required(attributes) = kernel_of(stub).attributes(); });
}

cudaError_t cudaFuncSetAttribute(const void* stub, cudaFuncAttribute attribute, int value) {
  return api(__func__, [&] {
    Kernel& kernel = kernel_of(stub);
    if (attribute == cudaFuncAttributeMaxDynamicSharedMemorySize) {
      set_dynamic_shared_limit(kernel, value);
    } else if (attribute == cudaFuncAttributePreferredSharedMemoryCarveout) {
      check_argument(value >= -1 && value <= 100, "carveout", value);
      kernel.shared_carveout = value;
    } else {
      check_argument(set_cluster_attribute(kernel, attribute, value), "attr", attribute);
    }
  });
}

cudaError_t cudaFuncSetCacheConfig(const void* stub, cudaFuncCache) {
  return api(__func__, [&] { kernel_of(stub); });
}

cudaError_t cudaFuncSetSharedMemConfig(const void* stub, cudaSharedMemConfig) {
  return api(__func__, [&] { kernel_of(stub); });
}

cudaError_t cudaFuncGetName(const char** name, const void* stub) {
  return api(__func__, [&] { required(name) = kernel_of(stub).symbol.c_str(); });
}

#if CUDART_VERSION >= 12010
/// A kernel's handle is its stub.
cudaError_t cudaGetKernel(cudaKernel_t* handle, const void* stub) {
  return api(__func__, [&] {
    kernel_of(stub);
    required(handle) = static_cast<cudaKernel_t>(const_cast<void*>(stub));
  });
}
#endif

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* stub,
                                                                   int threads, size_t shared,
                                                                   unsigned) {
  return api("cudaOccupancyMaxActiveBlocksPerMultiprocessor", [&] {
    check_argument(threads > 0, "blockSize", threads);
    required(blocks) = resident_blocks(kernel_of(stub), threads, shared);
  });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* stub,
                                                          int threads, size_t shared) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, stub, threads, shared, 0);
}

cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t* bytes, const void* stub, int blocks,
                                                      int threads) {
  return api(__func__, [&] {
    const Kernel& kernel = kernel_of(stub);
    check_argument(threads > 0, "blockSize", threads);
    if (blocks <= 0 || blocks > resident_blocks(kernel, threads, 0))
      throw Failure{cudaErrorInvalidValue};
    constexpr size_t granule = 128;
    const size_t share = target().card.residency.shared_bytes / blocks / granule * granule;
    required(bytes) = std::min(
        share - target().card.residency.reserved_shared_bytes - kernel.info().static_shared_bytes,
        kernel.max_dynamic_shared());
  });
}

}  // extern "C"
