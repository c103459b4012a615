#include "judge/gpu_calls.hpp"

#include <cuda_runtime_api.h>

#include <map>
#include <set>

#include "judge/copies.hpp"
#include "judge/runner.hpp"
#include "judge/window.hpp"

namespace kata::judge {
namespace {

/// The answer's own allocations in the window.
std::set<void*> pinned;

/// Managed memory cannot be shared with another process, so mapped pinned memory stands in for it.
cudaError_t allocate_pinned(void** pointer, std::size_t bytes) try {
  if (pointer == nullptr) return cudaErrorInvalidValue;
  *pointer = nullptr;
  if (bytes == 0) return cudaSuccess;
  void* const pages = window::allocate(bytes);
  const cudaError_t status =
      cudaHostRegister(pages, bytes, cudaHostRegisterPortable | cudaHostRegisterMapped);
  if (status == cudaSuccess)
    pinned.insert(*pointer = pages);
  else
    window::release(pages);
  return status;
} catch (const std::bad_alloc&) {
  return cudaErrorMemoryAllocation;
}

cudaError_t allocate_with_flags(void** pointer, std::size_t bytes, unsigned) {
  return allocate_pinned(pointer, bytes);
}

cudaError_t free_any(void* pointer) {
  if (pinned.erase(pointer) == 0) return cudaFree(pointer);
  const cudaError_t status = cudaDeviceSynchronize();
  cudaHostUnregister(pointer);
  window::release(pointer);
  return status;
}

/// The runner's private memory stays pageable: copies work, but kernels cannot reach it.
cudaError_t pin_array(void* pointer, std::size_t bytes, unsigned flags) {
  if (!window::contains(address_of(pointer))) return cudaSuccess;
  if (bytes > window::room_at(address_of(pointer))) return cudaErrorInvalidValue;
  return cudaHostRegister(pointer, bytes, flags);
}

cudaError_t unpin_array(void* pointer) {
  return window::contains(address_of(pointer)) ? cudaHostUnregister(pointer) : cudaSuccess;
}

cudaError_t find_on_device(void** device_pointer, void* pointer, unsigned flags) {
  if (!window::contains(address_of(pointer)))
    stop_at_call("unsupported", "in-a-lesson", "call", "cudaHostGetDevicePointer");
  return cudaHostGetDevicePointer(device_pointer, pointer, flags);
}

/// Only the thread that serves the runner can call into it, so that one waits for the stream.
cudaError_t reach_end_of(cudaStream_t stream, const char* call) {
  auto capture = cudaStreamCaptureStatusNone;
  cudaStreamIsCapturing(stream, &capture);
  if (capture != cudaStreamCaptureStatusNone)
    stop_at_call("unsupported", "in-a-lesson", "call", call);
  return cudaStreamSynchronize(stream);
}

cudaError_t run_host_function(cudaStream_t stream, cudaHostFn_t function, void* data) {
  if (function == nullptr) return cudaErrorInvalidValue;
  const cudaError_t status = reach_end_of(stream, "cudaLaunchHostFunc");
  if (status == cudaSuccess) function(data);
  return status;
}

cudaError_t run_callback(cudaStream_t stream, cudaStreamCallback_t callback, void* data, unsigned) {
  if (callback == nullptr) return cudaErrorInvalidValue;
  const cudaError_t status = reach_end_of(stream, "cudaStreamAddCallback");
  if (status == cudaSuccess) callback(stream, status, data);
  return status;
}

/// Stands for functions of any parameters, which the caller lays out and clears away.
cudaError_t do_nothing() { return cudaSuccess; }

template <class Function>
void* untyped(Function* function) {
  return reinterpret_cast<void*>(function);
}

}  // namespace

void* replacement_for(std::string_view function) {
  static const std::map<std::string_view, void*> replacements{
      {"cudaMallocHost", untyped(allocate_pinned)},
      {"cudaHostAlloc", untyped(allocate_with_flags)},
      {"cudaMallocManaged", untyped(allocate_with_flags)},
      {"cudaFree", untyped(free_any)},
      {"cudaFreeHost", untyped(free_any)},
      {"cudaHostRegister", untyped(pin_array)},
      {"cudaHostUnregister", untyped(unpin_array)},
      {"cudaHostGetDevicePointer", untyped(find_on_device)},
      {"cudaLaunchHostFunc", untyped(run_host_function)},
      {"cudaStreamAddCallback", untyped(run_callback)},
      // Hints about managed memory.
      {"cudaMemAdvise", untyped(do_nothing)},
      {"cudaMemPrefetchAsync", untyped(do_nothing)},
      {"cudaStreamAttachMemAsync", untyped(do_nothing)},
      // These would end the life of other handles too, which the answer could then still name.
      {"cudaGraphDestroy", untyped(do_nothing)},
      {"cudaFreeMipmappedArray", untyped(do_nothing)},
      {"cudaDeviceReset", untyped(cudaDeviceSynchronize)},
      {"cudaThreadExit", untyped(cudaDeviceSynchronize)},
  };
  const auto found = replacements.find(function.substr(0, function.find('_')));
  return found == replacements.end() ? nullptr : found->second;
}

}  // namespace kata::judge
