/// @file
/// The twin of each call that the headers pick under CUDA_API_PER_THREAD_DEFAULT_STREAM, where the
/// null stream is the calling thread's own.
#include "simulator/runtime/call.hpp"

namespace {

template <auto function>
struct PerThread;

template <typename... Arguments, cudaError_t (*function)(Arguments...)>
struct PerThread<function> {
  static cudaError_t call(Arguments... arguments) {
    kata::sim::runtime::this_thread().per_thread_default = true;
    const cudaError_t result = function(arguments...);
    kata::sim::runtime::this_thread().per_thread_default = false;
    return result;
  }
};

}  // namespace

// An indirect function gives a template's instance a C name without repeating its signature.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names.
#define KATA_TWIN(function, twin)                                         \
  extern "C" auto resolve_##twin() { return &PerThread<function>::call; } \
  extern "C" decltype(function) twin __attribute__((ifunc("resolve_" #twin)));
// NOLINTEND(bugprone-macro-parentheses)
#define KATA_PTDS(function) KATA_TWIN(function, function##_ptds)
#define KATA_PTSZ(function) KATA_TWIN(function, function##_ptsz)

// clang-format off
KATA_PTDS(cudaMemcpy)
KATA_PTDS(cudaMemcpy2D)
KATA_PTDS(cudaMemcpy2DArrayToArray)
KATA_PTDS(cudaMemcpy2DFromArray)
KATA_PTDS(cudaMemcpy2DToArray)
KATA_PTDS(cudaMemcpy3D)
KATA_PTDS(cudaMemcpy3DPeer)
KATA_PTDS(cudaMemcpyFromSymbol)
KATA_PTDS(cudaMemcpyToSymbol)
KATA_PTDS(cudaMemset)
KATA_PTDS(cudaMemset2D)
KATA_PTDS(cudaMemset3D)

KATA_TWIN(cudaLaunchKernel, __cudaLaunchKernel_ptsz)
KATA_PTSZ(cudaEventRecord)
KATA_PTSZ(cudaEventRecordWithFlags)
KATA_PTSZ(cudaFreeAsync)
KATA_PTSZ(cudaGetDriverEntryPoint)
KATA_PTSZ(cudaGraphInstantiateWithParams)
KATA_PTSZ(cudaGraphLaunch)
KATA_PTSZ(cudaGraphUpload)
KATA_PTSZ(cudaLaunchCooperativeKernel)
KATA_PTSZ(cudaLaunchHostFunc)
KATA_PTSZ(cudaLaunchKernel)
KATA_PTSZ(cudaLaunchKernelExC)
KATA_PTSZ(cudaMallocAsync)
KATA_PTSZ(cudaMallocFromPoolAsync)
KATA_PTSZ(cudaMemPrefetchAsync)
KATA_PTSZ(cudaMemcpy2DAsync)
KATA_PTSZ(cudaMemcpy2DFromArrayAsync)
KATA_PTSZ(cudaMemcpy2DToArrayAsync)
KATA_PTSZ(cudaMemcpy3DAsync)
KATA_PTSZ(cudaMemcpy3DPeerAsync)
KATA_PTSZ(cudaMemcpyAsync)
KATA_PTSZ(cudaMemcpyFromSymbolAsync)
KATA_PTSZ(cudaMemcpyToSymbolAsync)
KATA_PTSZ(cudaMemset2DAsync)
KATA_PTSZ(cudaMemset3DAsync)
KATA_PTSZ(cudaMemsetAsync)
KATA_PTSZ(cudaStreamAddCallback)
KATA_PTSZ(cudaStreamAttachMemAsync)
KATA_PTSZ(cudaStreamBeginCapture)
KATA_PTSZ(cudaStreamCopyAttributes)
KATA_PTSZ(cudaStreamEndCapture)
KATA_PTSZ(cudaStreamGetAttribute)
KATA_PTSZ(cudaStreamGetFlags)
KATA_PTSZ(cudaStreamGetId)
KATA_PTSZ(cudaStreamGetPriority)
KATA_PTSZ(cudaStreamIsCapturing)
KATA_PTSZ(cudaStreamQuery)
KATA_PTSZ(cudaStreamSetAttribute)
KATA_PTSZ(cudaStreamSynchronize)
KATA_PTSZ(cudaStreamUpdateCaptureDependencies)
KATA_PTSZ(cudaStreamWaitEvent)
KATA_PTDS(cudaMemcpyArrayToArray)
KATA_PTDS(cudaMemcpyFromArray)
KATA_PTDS(cudaMemcpyToArray)
KATA_PTSZ(cudaMemcpyFromArrayAsync)
KATA_PTSZ(cudaMemcpyToArrayAsync)
#if CUDART_VERSION >= 12030
KATA_PTSZ(cudaStreamBeginCaptureToGraph)
#endif
#if CUDART_VERSION >= 12050
KATA_PTSZ(cudaGetDriverEntryPointByVersion)
#endif
// clang-format on
