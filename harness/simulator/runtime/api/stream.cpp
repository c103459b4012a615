/// @file
/// Creating streams, waiting for them, and calling host functions from them.
#include "simulator/card/target.hpp"
#include "simulator/runtime/capture.hpp"

using namespace kata::sim;
using namespace kata::sim::runtime;

namespace {

void create_into(cudaStream_t* handle, unsigned flags, int priority) {
  check_argument(flags <= cudaStreamNonBlocking, "flags", flags);
  give(handle, create_stream(flags, priority));
}

}  // namespace

extern "C" {

cudaError_t cudaStreamCreate(cudaStream_t* stream) {
  return api(__func__, [&] { create_into(stream, cudaStreamDefault, 0); });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return api(__func__, [&] { create_into(stream, flags, 0); });
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int priority) {
  return api(__func__, [&] { create_into(stream, flags, priority); });
}

/// Its work goes on, so this orders nothing.
cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return api(__func__, [&] { resolve<Stream>(stream).destroy(); });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return api(__func__, [&] {
    synchronize(stream_of(stream));
    forbid_unless_capture_is_relaxed();
  });
}

/// The work has always run, and a program that is told so has waited for it.
cudaError_t cudaStreamQuery(cudaStream_t stream) {
  return api(__func__, [&] { synchronize(stream_of(stream)); });
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned* flags) {
  return api(__func__, [&] { required(flags) = stream_of(stream).flags; });
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int* priority) {
  return api(__func__, [&] {
    required(priority) = stream_of(stream).hints.get(cudaLaunchAttributePriority).priority;
  });
}

cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long* id) {
  return api(__func__, [&] { required(id) = stream_of(stream).id; });
}

cudaError_t cudaStreamGetDevice(cudaStream_t stream, int* device) {
  return api(__func__, [&] { required(device) = stream_of(stream).device; });
}

cudaError_t cudaStreamSetAttribute(cudaStream_t handle, cudaStreamAttrID id,
                                   const cudaStreamAttrValue* value) {
  return api(__func__, [&] { stream_of(handle).hints.set(id, required(value)); });
}

cudaError_t cudaStreamGetAttribute(cudaStream_t stream, cudaStreamAttrID id,
                                   cudaStreamAttrValue* value) {
  return api(__func__, [&] { required(value) = stream_of(stream).hints.get(id); });
}

cudaError_t cudaStreamCopyAttributes(cudaStream_t to, cudaStream_t from) {
  return api(__func__, [&] { stream_of(to).hints = stream_of(from).hints; });
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  if (least != nullptr) *least = 0;
  if (greatest != nullptr) *greatest = target().highest_priority;
  return cudaSuccess;
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
  return api(__func__, [&] { enqueue(stream_of(stream), host_node_work({function, data})); });
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void* data,
                                  unsigned flags) {
  return api(__func__, [&] {
    required(callback);
    check_argument(flags == 0, "flags", flags);
    enqueue(stream_of(stream), host_function_work([=] { callback(stream, cudaSuccess, data); }));
  });
}

}  // extern "C"
