/// @file
/// Memory pools, the graphs' included. They only cache what is freed, which changes no result, so
/// ours keep their settings and nothing else.
#include <array>
#include <cstdint>

#include "simulator/runtime/capacity.hpp"
#include "simulator/runtime/devices.hpp"
#include "simulator/runtime/graph_memory.hpp"
#include "simulator/runtime/handles.hpp"

using namespace kata::sim::runtime;

namespace {

struct MemoryPool : Handle {
  static constexpr const char* noun = "memory pool";

  std::uint64_t release_threshold = 0;
};

MemoryPool& pool_of(cudaMemPool_t pool) { return resolve<MemoryPool>(pool, cudaErrorInvalidValue); }

struct CurrentPools : std::array<cudaMemPool_t, max_devices> {};

}  // namespace

extern "C" {

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* handle, int ordinal) {
  return api(__func__, [&] {
    device(ordinal);
    MemoryPool*& pool = global<std::array<MemoryPool*, max_devices>>()[ordinal];
    if (pool == nullptr) pool = &create<MemoryPool>();
    give(handle, *pool);
  });
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t* pool, int ordinal) {
  return api(__func__, [&] {
    if (const cudaError_t error = cudaDeviceGetDefaultMemPool(pool, ordinal)) throw Failure{error};
    if (cudaMemPool_t chosen = global<CurrentPools>()[ordinal]) *pool = chosen;
  });
}

cudaError_t cudaDeviceSetMemPool(int ordinal, cudaMemPool_t pool) {
  return api(__func__, [&] {
    device(ordinal);
    pool_of(pool);
    global<CurrentPools>()[ordinal] = pool;
  });
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties) {
  return api(__func__, [&] {
    const cudaMemLocation& location = required(properties).location;
    if (location.type != cudaMemLocationTypeDevice || location.id != this_thread().device)
      unsupported("a memory pool that is not on the current device");
    give(pool, create<MemoryPool>());
  });
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) {
  return api(__func__, [&] {
    pool_of(pool).destroy();
    for (cudaMemPool_t& chosen : global<CurrentPools>())
      if (chosen == pool) chosen = nullptr;
  });
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t) {
  return api(__func__, [&] { pool_of(pool); });
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t handle, cudaMemPoolAttr attribute, void* value) {
  return api(__func__, [&] {
    MemoryPool& pool = pool_of(handle);
    if (attribute == cudaMemPoolAttrReleaseThreshold)
      pool.release_threshold = required(static_cast<std::uint64_t*>(value));
  });
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
  return api(__func__, [&] {
    if (attribute != cudaMemPoolAttrReleaseThreshold) unsupported("a memory pool's statistics");
    required(static_cast<std::uint64_t*>(value)) = pool_of(pool).release_threshold;
  });
}

cudaError_t cudaMallocFromPoolAsync(void** pointer, size_t size, cudaMemPool_t pool,
                                    cudaStream_t stream) {
  return api(__func__, [&] {
    pool_of(pool);
    if (const cudaError_t error = cudaMallocAsync(pointer, size, stream)) throw Failure{error};
  });
}

cudaError_t cudaDeviceGetGraphMemAttribute(int ordinal, cudaGraphMemAttributeType attribute,
                                           void* value) {
  return api(__func__, [&] {
    check_argument(static_cast<unsigned>(attribute) <= cudaGraphMemAttrReservedMemHigh, "attr",
                   attribute);
    const GraphPool& pool = graph_pool(ordinal);
    std::uint64_t& bytes = required(static_cast<std::uint64_t*>(value)) = pool.reserved;
    if (attribute == cudaGraphMemAttrUsedMemHigh) bytes = pool.most_used;
    if (attribute == cudaGraphMemAttrReservedMemHigh) bytes = pool.most_reserved;
  });
}

cudaError_t cudaDeviceSetGraphMemAttribute(int ordinal, cudaGraphMemAttributeType attribute,
                                           void* value) {
  return api(__func__, [&] {
    const bool used = attribute == cudaGraphMemAttrUsedMemHigh;
    check_argument(used || attribute == cudaGraphMemAttrReservedMemHigh, "attr", attribute);
    const std::uint64_t bytes = required(static_cast<std::uint64_t*>(value));
    check_argument(bytes == 0, "value", bytes);
    GraphPool& pool = graph_pool(ordinal);
    (used ? pool.most_used : pool.most_reserved) = pool.reserved;
  });
}

cudaError_t cudaDeviceGraphMemTrim(int ordinal) {
  return api(__func__, [&] { graph_pool(ordinal).trim(); });
}

}  // extern "C"
