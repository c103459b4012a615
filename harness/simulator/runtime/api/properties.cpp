/// @file
/// What the simulated card says about itself.
#include <algorithm>
#include <cstdio>

#include "simulator/runtime/card.hpp"
#include "simulator/runtime/devices.hpp"
#include "simulator/runtime/mistake.hpp"

using namespace kata::sim::runtime;

namespace {

constexpr int clock_khz = 1'980'000, memory_clock_khz = 2'619'000;

cudaDeviceProp properties_of(int ordinal) {
  device(ordinal);
  cudaDeviceProp p{};
  std::snprintf(p.name, sizeof p.name, "CUDA Katas simulator");
  p.uuid.bytes[0] = static_cast<char>(ordinal + 1);
  p.pciBusID = ordinal + 1;
  p.major = card::major;
  p.minor = card::minor;

  p.multiProcessorCount = card::multiprocessors;
  p.warpSize = card::warp_size;
  p.maxThreadsPerBlock = card::threads_per_block;
  p.maxThreadsPerMultiProcessor = card::threads_per_multiprocessor;
  p.maxBlocksPerMultiProcessor = card::blocks_per_multiprocessor;
  p.regsPerBlock = p.regsPerMultiprocessor = card::registers;
  std::copy(card::max_block.begin(), card::max_block.end(), p.maxThreadsDim);
  std::copy(card::max_grid.begin(), card::max_grid.end(), p.maxGridSize);

  p.sharedMemPerBlock = card::shared_per_block;
  p.sharedMemPerBlockOptin = card::shared_per_block_opt_in;
  p.sharedMemPerMultiprocessor = card::shared_per_multiprocessor;
  p.reservedSharedMemPerBlock = card::shared_reserved_per_block;
  p.totalGlobalMem = card::memory_cap;
  p.totalConstMem = 64 << 10;
  p.l2CacheSize = 50 << 20;
  p.memoryBusWidth = 5120;
  p.memPitch = card::max_pitch;
  p.textureAlignment = p.surfaceAlignment = card::pitch_alignment;
  p.texturePitchAlignment = 32;

  p.asyncEngineCount = 3;
  p.concurrentKernels = p.streamPrioritiesSupported = p.cooperativeLaunch = 1;
  p.unifiedAddressing = p.managedMemory = p.concurrentManagedAccess = p.memoryPoolsSupported = 1;
  p.canMapHostMemory = p.hostRegisterSupported = p.canUseHostPointerForRegisteredMem = 1;
  p.globalL1CacheSupported = p.localL1CacheSupported = p.computePreemptionSupported = 1;
#if CUDART_VERSION < 13000
  p.clockRate = clock_khz;
  p.memoryClockRate = memory_clock_khz;
  p.deviceOverlap = 1;
  p.singleToDoublePrecisionPerfRatio = 2;
#endif
  return p;
}

size_t attribute_of(const cudaDeviceProp& p, cudaDeviceAttr attribute) {
  // clang-format off
  switch (attribute) {
    case cudaDevAttrComputeCapabilityMajor: return p.major;
    case cudaDevAttrComputeCapabilityMinor: return p.minor;
    case cudaDevAttrPciBusId: return p.pciBusID;
    case cudaDevAttrClockRate: return clock_khz;
    case cudaDevAttrMemoryClockRate: return memory_clock_khz;
    case cudaDevAttrSingleToDoublePrecisionPerfRatio: return 2;
    case cudaDevAttrMultiProcessorCount: return p.multiProcessorCount;
    case cudaDevAttrWarpSize: return p.warpSize;
    case cudaDevAttrMaxThreadsPerBlock: return p.maxThreadsPerBlock;
    case cudaDevAttrMaxThreadsPerMultiProcessor: return p.maxThreadsPerMultiProcessor;
    case cudaDevAttrMaxBlocksPerMultiprocessor: return p.maxBlocksPerMultiProcessor;
    case cudaDevAttrMaxRegistersPerBlock: return p.regsPerBlock;
    case cudaDevAttrMaxRegistersPerMultiprocessor: return p.regsPerMultiprocessor;
    case cudaDevAttrMaxBlockDimX: return p.maxThreadsDim[0];
    case cudaDevAttrMaxBlockDimY: return p.maxThreadsDim[1];
    case cudaDevAttrMaxBlockDimZ: return p.maxThreadsDim[2];
    case cudaDevAttrMaxGridDimX: return p.maxGridSize[0];
    case cudaDevAttrMaxGridDimY: return p.maxGridSize[1];
    case cudaDevAttrMaxGridDimZ: return p.maxGridSize[2];
    case cudaDevAttrMaxSharedMemoryPerBlock: return p.sharedMemPerBlock;
    case cudaDevAttrMaxSharedMemoryPerBlockOptin: return p.sharedMemPerBlockOptin;
    case cudaDevAttrMaxSharedMemoryPerMultiprocessor: return p.sharedMemPerMultiprocessor;
    case cudaDevAttrReservedSharedMemoryPerBlock: return p.reservedSharedMemPerBlock;
    case cudaDevAttrTotalConstantMemory: return p.totalConstMem;
    case cudaDevAttrL2CacheSize: return p.l2CacheSize;
    case cudaDevAttrGlobalMemoryBusWidth: return p.memoryBusWidth;
    case cudaDevAttrMaxPitch: return p.memPitch;
    case cudaDevAttrTextureAlignment: return p.textureAlignment;
    case cudaDevAttrSurfaceAlignment: return p.surfaceAlignment;
    case cudaDevAttrTexturePitchAlignment: return p.texturePitchAlignment;
    case cudaDevAttrAsyncEngineCount: return p.asyncEngineCount;
    case cudaDevAttrGpuOverlap: return p.asyncEngineCount > 0;
    case cudaDevAttrConcurrentKernels: return p.concurrentKernels;
    case cudaDevAttrStreamPrioritiesSupported: return p.streamPrioritiesSupported;
    case cudaDevAttrCooperativeLaunch: return p.cooperativeLaunch;
    case cudaDevAttrUnifiedAddressing: return p.unifiedAddressing;
    case cudaDevAttrManagedMemory: return p.managedMemory;
    case cudaDevAttrConcurrentManagedAccess: return p.concurrentManagedAccess;
    case cudaDevAttrMemoryPoolsSupported: return p.memoryPoolsSupported;
    case cudaDevAttrCanMapHostMemory: return p.canMapHostMemory;
    case cudaDevAttrHostRegisterSupported: return p.hostRegisterSupported;
    case cudaDevAttrCanUseHostPointerForRegisteredMem: return p.canUseHostPointerForRegisteredMem;
    case cudaDevAttrGlobalL1CacheSupported: return p.globalL1CacheSupported;
    case cudaDevAttrLocalL1CacheSupported: return p.localL1CacheSupported;
    case cudaDevAttrComputePreemptionSupported: return p.computePreemptionSupported;
    default: return 0;  // A feature that the simulator lacks, such as textures.
  }
  // clang-format on
}

}  // namespace

extern "C" {

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int ordinal) {
  return api("cudaGetDeviceProperties", [&] { required(properties) = properties_of(ordinal); });
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int ordinal) {
  return api(__func__, [&] {
    check_argument(attribute > 0 && attribute < cudaDevAttrMax, "attribute", attribute);
    required(value) = static_cast<int>(attribute_of(properties_of(ordinal), attribute));
  });
}

cudaError_t cudaDeviceGetPCIBusId(char* text, int length, int ordinal) {
  return api(__func__, [&] {
    check_argument(length > 0, "length", length);
    std::snprintf(&required(text), length, "0000:%02X:00.0", properties_of(ordinal).pciBusID);
  });
}

}  // extern "C"
