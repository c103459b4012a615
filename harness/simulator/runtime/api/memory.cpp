/// @file
/// Allocating and freeing device, pinned and managed memory, and asking about pointers.
#include "simulator/card/target.hpp"
#include "simulator/runtime/allocations.hpp"
#include "simulator/runtime/capacity.hpp"
#include "simulator/runtime/capture.hpp"
#include "simulator/runtime/devices.hpp"
#include "simulator/runtime/graph_memory.hpp"
#include "simulator/runtime/host_pages.hpp"
#include "simulator/runtime/settings.hpp"
#include "simulator/runtime/spans.hpp"

using namespace kata::sim;
using namespace kata::sim::runtime;

namespace {

/// Among the flags of an allocation, for one that a stream makes.
constexpr unsigned from_pool = 1U << 31;

void allocate_into(void** pointer, size_t size, Region::Kind kind, unsigned flags = 0) {
  if (pointer != nullptr && !is_mapped(address_of(pointer), sizeof *pointer))
    misuse("allocation-target").refuse(cudaErrorInvalidValue);
  required(pointer) = nullptr;
  require_healthy_device();
  if (size > 0) *pointer = reinterpret_cast<void*>(allocate(size, kind, flags).address);
}

void allocate_now(void** pointer, size_t size, Region::Kind kind, unsigned flags = 0) {
  forbid_unless_capture_is_relaxed();
  allocate_into(pointer, size, kind, flags);
}

/// Returns the pitch.
size_t allocate_rows(void** pointer, size_t width, size_t rows) {
  const size_t alignment = target().pitch_alignment;
  const size_t pitch =
      width > target().memory_bytes ? width : (width + alignment - 1) / alignment * alignment;
  allocate_now(pointer, reach({0, pitch, rows, pitch}), Region::Kind::device);
  return pitch;
}

Region& region_to_free(const void* pointer, const char* free_call) {
  const Region* region = region_at(address_of(pointer));
  if (region != nullptr && region->freed && region->freed_at.empty() &&
      graph_memory_of(*region) != nullptr)
    Mistake("use-after-free", "graph-memory").about(*region).refuse(cudaErrorInvalidValue);
  return allocation_to_free(pointer, free_call);
}

/// A graph's memory keeps its address for the next launch.
void give_back(Region& region) {
  if (GraphMemory* memory = graph_memory_of(region)) return memory->free();
  release(region);
}

/// Allocating and freeing in a stream count as writes, so that they race with another stream's use.
Work pool_work(const Region& region) {
  return {.run = [&region](const OperationPtr& operation) {
    touch(operation, locate("pointer", {region.address, region.size}), true);
  }};
}

/// Freeing waits for the work that could be using the memory, unless that is a pool's.
void free_now(void* pointer, const char* free_call) {
  if (pointer == nullptr) return;
  forbid_unless_capture_is_relaxed();
  Region& region = region_to_free(pointer, free_call);
  if (graph_memory_of(region) == nullptr && allocation_flags(region) == from_pool) {
    const OperationPtr operation = next_operation(free_call, spare_lane({}), {});
    perform(pool_work(region), operation);
    host_waits_for(operation->after);
  } else {
    for (int ordinal = 0; ordinal < settings().devices; ++ordinal)
      if (ordinal == region.device || region.is_host_visible()) synchronize_device(ordinal);
  }
  give_back(region);
  require_healthy_device();
}

Region* live_region_at(const void* pointer) {
  Region* region = region_at(address_of(pointer));
  const bool live = region != nullptr && !region->freed && region->contains(address_of(pointer), 1);
  return live ? region : nullptr;
}

void require_managed(const void* pointer, size_t bytes) {
  const Span span = locate("pointer", {address_of(pointer), bytes});
  if (span.pageable() || span.region->kind != Region::Kind::managed)
    misuse("not-managed").refuse(cudaErrorInvalidValue);
}

/// The data has one home here, so a prefetch only takes its turn in the stream.
cudaError_t prefetch(const void* pointer, size_t bytes, cudaStream_t stream) {
  return api("cudaMemPrefetchAsync", [&] {
    require_managed(pointer, bytes);
    enqueue(stream_of(stream), {});
  });
}

cudaError_t advise(const void* pointer, size_t bytes) {
  return api("cudaMemAdvise", [&] { require_managed(pointer, bytes); });
}

}  // namespace

extern "C" {

cudaError_t cudaMalloc(void** pointer, size_t size) {
  return api(__func__, [&] { allocate_now(pointer, size, Region::Kind::device); });
}

cudaError_t cudaMallocPitch(void** pointer, size_t* pitch, size_t width, size_t height) {
  return api(__func__, [&] { required(pitch) = allocate_rows(pointer, width, height); });
}

cudaError_t cudaMalloc3D(cudaPitchedPtr* memory, cudaExtent extent) {
  return api(__func__, [&] {
    required(memory) = {nullptr, 0, extent.width, extent.height};
    const size_t rows = reach({0, extent.height, extent.depth, extent.height});
    memory->pitch = allocate_rows(&memory->ptr, extent.width, rows);
  });
}

cudaError_t cudaMallocManaged(void** pointer, size_t size, unsigned flags) {
  return api(__func__, [&] {
    check_argument(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost, "flags", flags);
    allocate_now(pointer, size, Region::Kind::managed);
  });
}

cudaError_t cudaMallocHost(void** pointer, size_t size) {
  return api(__func__, [&] { allocate_now(pointer, size, Region::Kind::pinned); });
}

cudaError_t cudaHostAlloc(void** pointer, size_t size, unsigned flags) {
  return api(__func__, [&] {
    constexpr unsigned known =
        cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined;
    check_argument((flags & ~known) == 0, "flags", flags);
    allocate_now(pointer, size, Region::Kind::pinned, flags);
  });
}

cudaError_t cudaHostRegister(void* pointer, size_t size, unsigned flags) {
  return api(__func__, [&] {
    check_argument(size > 0, "size", size);
    locate("pointer", {address_of(pointer), size});
    register_host_memory(pointer, size, flags);
  });
}

cudaError_t cudaFree(void* pointer) {
  return api(__func__, [&] { free_now(pointer, "cudaFree"); });
}

cudaError_t cudaFreeHost(void* pointer) {
  return api(__func__, [&] { free_now(pointer, "cudaFreeHost"); });
}

cudaError_t cudaHostUnregister(void* pointer) {
  return api(__func__,
             [&] { free_now(&required(static_cast<char*>(pointer)), "cudaHostUnregister"); });
}

cudaError_t cudaMallocAsync(void** pointer, size_t size, cudaStream_t handle) {
  return api(__func__, [&] {
    Stream& stream = stream_of(handle);
    if (stream.capture != nullptr && size > 0) {
      const cudaMemPoolProps pool{.allocType = cudaMemAllocationTypePinned,
                                  .location = {cudaMemLocationTypeDevice, stream.device}};
      return capture_work(stream, allocation_work(pool, size, required(pointer)));
    }
    allocate_into(pointer, size, Region::Kind::device, from_pool);
    enqueue(stream, size > 0 ? pool_work(*region_at(address_of(*pointer))) : Work{});
  });
}

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t handle) {
  return api(__func__, [&] {
    if (pointer == nullptr) return;
    Stream& stream = stream_of(handle);
    if (stream.capture != nullptr) return capture_work(stream, free_work(pointer));
    Region& region = region_to_free(pointer, "cudaFree");
    enqueue(stream, pool_work(region));
    give_back(region);
  });
}

cudaError_t cudaMemGetInfo(size_t* free, size_t* total) {
  return api(__func__, [&] {
    if (free != nullptr) *free = disclose_free_memory();
    if (total != nullptr) *total = disclosed_memory;
  });
}

cudaError_t cudaHostGetDevicePointer(void** device_pointer, void* pointer, unsigned flags) {
  return api(__func__, [&] {
    check_argument(flags == 0, "flags", flags);
    const Region* region = live_region_at(pointer);
    if (region == nullptr || !region->is_host_visible())
      misuse("not-pinned").refuse(cudaErrorInvalidValue);
    required(device_pointer) = pointer;
  });
}

/// Programs call this to learn whether memory is pinned, so its failure is no finding.
cudaError_t cudaHostGetFlags(unsigned* flags, void* pointer) {
  return api(__func__, [&] {
    const Region* region = live_region_at(pointer);
    if (region == nullptr || region->kind != Region::Kind::pinned)
      throw Failure{cudaErrorInvalidValue};
    required(flags) = allocation_flags(*region) | cudaHostAllocMapped;
  });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
  return api(__func__, [&] {
    void* same = const_cast<void*>(pointer);
    const Region* region = live_region_at(pointer);
    if (region == nullptr) {
      required(attributes) = {cudaMemoryTypeUnregistered, cudaInvalidDeviceId, nullptr, same};
    } else if (!region->is_host_visible()) {
      required(attributes) = {cudaMemoryTypeDevice, region->device, same, nullptr};
    } else {
      const bool pinned = region->kind == Region::Kind::pinned;
      required(attributes) = {pinned ? cudaMemoryTypeHost : cudaMemoryTypeManaged, region->device,
                              same, same};
    }
  });
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void* pointer, size_t bytes, unsigned) {
  return api(__func__, [&] {
    require_managed(pointer, bytes);
    enqueue(stream_of(stream), {});
  });
}

#if CUDART_VERSION >= 13000
cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t bytes, cudaMemLocation, unsigned,
                                 cudaStream_t stream) {
  return prefetch(pointer, bytes, stream);
}

cudaError_t cudaMemAdvise(const void* pointer, size_t bytes, cudaMemoryAdvise, cudaMemLocation) {
  return advise(pointer, bytes);
}
#else
cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t bytes, int, cudaStream_t stream) {
  return prefetch(pointer, bytes, stream);
}

cudaError_t cudaMemPrefetchAsync_v2(const void* pointer, size_t bytes, cudaMemLocation, unsigned,
                                    cudaStream_t stream) {
  return prefetch(pointer, bytes, stream);
}

cudaError_t cudaMemAdvise(const void* pointer, size_t bytes, cudaMemoryAdvise, int) {
  return advise(pointer, bytes);
}

cudaError_t cudaMemAdvise_v2(const void* pointer, size_t bytes, cudaMemoryAdvise, cudaMemLocation) {
  return advise(pointer, bytes);
}
#endif

}  // extern "C"
