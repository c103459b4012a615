/// @file
/// Choosing, setting up, waiting for and resetting devices, and access between them.
#include "simulator/card/target.hpp"
#include "simulator/runtime/allocations.hpp"
#include "simulator/runtime/binaries.hpp"
#include "simulator/runtime/capture.hpp"
#include "simulator/runtime/devices.hpp"
#include "simulator/runtime/graph_memory.hpp"
#include "simulator/runtime/settings.hpp"

using namespace kata::sim;
using namespace kata::sim::runtime;

namespace {

size_t& limit_of(cudaLimit limit) {
  auto& limits = current_device().limits;
  if (static_cast<size_t>(limit) >= limits.size() || limit == cudaLimitDevRuntimeSyncDepth)
    throw Failure{cudaErrorUnsupportedLimit};
  return limits[limit];
}

/// What the card makes of a limit that is asked for.
size_t granted(cudaLimit limit, size_t value) {
  if (limit == cudaLimitMaxL2FetchGranularity) check_argument(value <= 128, "value", value);
  if (limit != cudaLimitPersistingL2CacheSize) return value;
  if (value > target().persisting_l2_bytes) {
    misuse("cache-limit")
        .with("asked", value)
        .with("limit", target().persisting_l2_bytes)
        .with("property", "persistingL2CacheMaxSize")
        .refuse(cudaErrorInvalidValue);
  }
  const size_t way = target().l2_bytes / 16;
  return (value + way - 1) / way * way;
}

std::uint64_t peer_bit(int peer) {
  if (&device(peer) == &current_device()) throw Failure{cudaErrorPeerAccessUnsupported};
  return std::uint64_t{1} << peer;
}

}  // namespace

extern "C" {

cudaError_t cudaGetDeviceCount(int* count) {
  return api(__func__, [&] { required(count) = settings().devices; });
}

cudaError_t cudaGetDevice(int* ordinal) {
  return api(__func__, [&] { required(ordinal) = this_thread().device; });
}

cudaError_t cudaSetDevice(int ordinal) {
  return api(__func__, [&] {
    device(ordinal);
    this_thread().device = ordinal;
  });
}

cudaError_t cudaInitDevice(int ordinal, unsigned, unsigned) {
  return api(__func__, [&] { device(ordinal); });
}

cudaError_t cudaChooseDevice(int* ordinal, const cudaDeviceProp*) {
  return api(__func__, [&] { required(ordinal) = 0; });
}

cudaError_t cudaDeviceSynchronize() {
  return api(__func__, [] {
    forbid_during_capture();
    synchronize_device(this_thread().device);
    require_healthy_device();
  });
}

cudaError_t cudaDeviceReset() {
  return api(__func__, [] {
    synchronize_device(this_thread().device);
    drop_graph_memory();
    release_device_allocations();
    unload_binaries();
    current_device() = {};
    this_thread().last_error = cudaSuccess;
  });
}

#if CUDART_VERSION < 13000
cudaError_t cudaThreadSynchronize() { return cudaDeviceSynchronize(); }
cudaError_t cudaThreadExit() { return cudaDeviceReset(); }
#endif

cudaError_t cudaSetDeviceFlags(unsigned flags) {
  return api(__func__, [&] { current_device().flags = flags | cudaDeviceMapHost; });
}

cudaError_t cudaGetDeviceFlags(unsigned* flags) {
  return api(__func__, [&] { required(flags) = current_device().flags; });
}

cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
  return api(__func__, [&] { limit_of(limit) = granted(limit, value); });
}

cudaError_t cudaDeviceGetLimit(size_t* value, cudaLimit limit) {
  return api(__func__, [&] { required(value) = limit_of(limit); });
}

cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache config) {
  return api(__func__, [&] { current_device().cache_config = config; });
}

cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache* config) {
  return api(__func__, [&] { required(config) = current_device().cache_config; });
}

/// Banks are four bytes wide on every supported card, whatever is asked for.
cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig) { return cudaSuccess; }

cudaError_t cudaDeviceGetSharedMemConfig(cudaSharedMemConfig* config) {
  return api(__func__, [&] { required(config) = cudaSharedMemBankSizeFourByte; });
}

cudaError_t cudaDeviceCanAccessPeer(int* can_access, int ordinal, int peer) {
  return api(__func__, [&] { required(can_access) = &device(ordinal) != &device(peer); });
}

cudaError_t cudaDeviceGetP2PAttribute(int* value, cudaDeviceP2PAttr attribute, int from, int to) {
  return api(__func__, [&] {
    if (&device(from) == &device(to)) throw Failure{cudaErrorInvalidDevice};
    required(value) = attribute == cudaDevP2PAttrAccessSupported ||
                      attribute == cudaDevP2PAttrNativeAtomicSupported ||
                      attribute == cudaDevP2PAttrCudaArrayAccessSupported;
  });
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned flags) {
  return api(__func__, [&] {
    check_argument(flags == 0, "flags", flags);
    std::uint64_t& peers = current_device().peers;
    if ((peers & peer_bit(peer)) != 0) throw Failure{cudaErrorPeerAccessAlreadyEnabled};
    peers |= peer_bit(peer);
  });
}

cudaError_t cudaDeviceDisablePeerAccess(int peer) {
  return api(__func__, [&] {
    std::uint64_t& peers = current_device().peers;
    if ((peers & peer_bit(peer)) == 0) throw Failure{cudaErrorPeerAccessNotEnabled};
    peers &= ~peer_bit(peer);
  });
}

cudaError_t cudaRuntimeGetVersion(int* version) {
  return api(__func__, [&] { required(version) = CUDART_VERSION; });
}

cudaError_t cudaDriverGetVersion(int* version) {
  return api(__func__, [&] { required(version) = CUDART_VERSION; });
}

/// There is no cache to reset, and no profiler to tell.
cudaError_t cudaCtxResetPersistingL2Cache() { return cudaSuccess; }
cudaError_t cudaProfilerStart() { return cudaSuccess; }
cudaError_t cudaProfilerStop() { return cudaSuccess; }

}  // extern "C"
