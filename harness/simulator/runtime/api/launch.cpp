/// @file
/// Kernel launches, by `<<<>>>` and by call.
#include <utility>

#include <string_view>

#include "simulator/runtime/clusters.hpp"
#include "simulator/runtime/graph.hpp"
#include "simulator/runtime/kernel_nodes.hpp"
#include "simulator/runtime/refused_launches.hpp"

using namespace kata::sim::runtime;

namespace {

/// What stood between `<<<` and `>>>`. These nest, since an argument may itself launch a kernel.
struct Configuration {
  LaunchShape shape;
  cudaStream_t stream = nullptr;
  kata::events::HostStack where;
  Configuration* outer = nullptr;
};

// Plain pointers, as a thread's objects are destroyed before static destructors run.
thread_local Configuration* pushed = nullptr;
thread_local Configuration* popped = nullptr;

void launch(const void* stub, const LaunchShape& shape, void** arguments, cudaStream_t handle) {
  Stream& stream = stream_of(handle);
  if (stream.device != this_thread().device) {
    misuse("stream-of-other-device")
        .with("owner", stream.device)
        .with("device", this_thread().device)
        .at("creation", stream.created_at)
        .refuse(cudaErrorInvalidResourceHandle);
  }
  Work work;
  try {
    work = (stream.capture != nullptr ? kernel_node_work : launch_work)(stub, shape, arguments);
  } catch (const Failure&) {
    note_refused_launch(stub, std::string_view(this_call().name()).starts_with("cuda"));
    throw;
  }
  note_accepted_launch(stub);
  enqueue(stream, work);
}

/// The launch's own take the place of its stream's.
Hints hints_of(const cudaLaunchConfig_t& config, Hints hints) {
  for (unsigned i = 0; i < config.numAttrs; ++i)
    if (is_hint(config.attrs[i].id)) hints.set(config.attrs[i].id, config.attrs[i].val);
  return hints;
}

}  // namespace

extern "C" {

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared, cudaStream_t stream) {
  // This is the one call of a launch that the program's own line makes.
  pushed =
      new Configuration{{grid, block, shared}, stream, kata::events::capture_host_stack(), pushed};
  return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared,
                                       cudaStream_t* stream) {
  if (pushed == nullptr) {
    return api("the launch", [] {
      Mistake("invalid-launch", "unconfigured").refuse(cudaErrorMissingConfiguration);
    });
  }
  delete std::exchange(popped, std::exchange(pushed, pushed->outer));
  *grid = popped->shape.grid;
  *block = popped->shape.block;
  *shared = popped->shape.dynamic_shared_bytes;
  *stream = popped->stream;
  return cudaSuccess;
}

cudaError_t cudaLaunchKernel(const void* stub, dim3 grid, dim3 block, void** arguments,
                             size_t shared, cudaStream_t stream) {
  const std::unique_ptr<Configuration> chevrons(std::exchange(popped, nullptr));
  return api(__func__, [&] {
    const Call call("the launch", chevrons ? chevrons->where : this_call().where());
    launch(stub, {grid, block, shared}, arguments, stream);
  });
}

/// A kernel's handle is its stub.
cudaError_t __cudaGetKernel(const void** handle, const void* stub) {
  *handle = stub;
  return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(const void* handle, dim3 grid, dim3 block, void** arguments,
                               size_t shared, cudaStream_t stream) {
  return cudaLaunchKernel(handle, grid, block, arguments, shared, stream);
}

cudaError_t cudaLaunchCooperativeKernel(const void* stub, dim3 grid, dim3 block, void** arguments,
                                        size_t shared, cudaStream_t stream) {
  return api(__func__, [&] { launch(stub, {grid, block, shared, true}, arguments, stream); });
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* stub,
                                void** arguments) {
  return api("cudaLaunchKernelEx", [&] {
    const LaunchShape shape = shape_of(required(config));
    const Stream& stream = stream_of(config->stream);
    const Hints hints = hints_of(*config, stream.hints);
    launch(stub, shape, arguments, config->stream);
    if (stream.capture != nullptr) stream.capture_tail.front()->hints = hints;
  });
}

}  // extern "C"
