/// @file
/// The last error, and the names and descriptions that programs print for errors.
#include "simulator/runtime/devices.hpp"
#include "simulator/runtime/refused_launches.hpp"

using namespace kata::sim::runtime;

namespace {

struct ErrorText {
  cudaError_t code;
  const char* name;
  const char* description;
};

/// The descriptions are the real runtime's, since programs print and compare them.
#define KATA_ERROR(code, description) \
  ErrorText { code, #code, description }
constexpr ErrorText error_texts[] = {
    KATA_ERROR(cudaSuccess, "no error"),
    KATA_ERROR(cudaErrorInvalidValue, "invalid argument"),
    KATA_ERROR(cudaErrorMemoryAllocation, "out of memory"),
    KATA_ERROR(cudaErrorInitializationError, "initialization error"),
    KATA_ERROR(cudaErrorCudartUnloading, "driver shutting down"),
    KATA_ERROR(cudaErrorInvalidConfiguration, "invalid configuration argument"),
    KATA_ERROR(cudaErrorInvalidPitchValue, "invalid pitch argument"),
    KATA_ERROR(cudaErrorInvalidSymbol, "invalid device symbol"),
    KATA_ERROR(cudaErrorInvalidDevicePointer, "invalid device pointer"),
    KATA_ERROR(cudaErrorInvalidMemcpyDirection, "invalid copy direction for memcpy"),
    KATA_ERROR(cudaErrorInsufficientDriver,
               "CUDA driver version is insufficient for CUDA runtime version"),
    KATA_ERROR(cudaErrorMissingConfiguration, "__global__ function call is not configured"),
    KATA_ERROR(cudaErrorInvalidDeviceFunction, "invalid device function"),
    KATA_ERROR(cudaErrorNoDevice, "no CUDA-capable device is detected"),
    KATA_ERROR(cudaErrorInvalidDevice, "invalid device ordinal"),
    KATA_ERROR(cudaErrorNoKernelImageForDevice,
               "no kernel image is available for execution on the device"),
    KATA_ERROR(cudaErrorUnsupportedLimit, "limit is not supported on this architecture"),
    KATA_ERROR(cudaErrorPeerAccessUnsupported,
               "peer access is not supported between these two devices"),
    KATA_ERROR(cudaErrorInvalidResourceHandle, "invalid resource handle"),
    KATA_ERROR(cudaErrorIllegalState, "the operation cannot be performed in the present state"),
    KATA_ERROR(cudaErrorNotReady, "device not ready"),
    KATA_ERROR(cudaErrorIllegalAddress, "an illegal memory access was encountered"),
    KATA_ERROR(cudaErrorLaunchOutOfResources, "too many resources requested for launch"),
    KATA_ERROR(cudaErrorLaunchTimeout, "the launch timed out and was terminated"),
    KATA_ERROR(cudaErrorPeerAccessAlreadyEnabled, "peer access is already enabled"),
    KATA_ERROR(cudaErrorPeerAccessNotEnabled, "peer access has not been enabled"),
    KATA_ERROR(cudaErrorAssert, "device-side assert triggered"),
    KATA_ERROR(cudaErrorHostMemoryAlreadyRegistered,
               "part or all of the requested memory range is already mapped"),
    KATA_ERROR(cudaErrorHostMemoryNotRegistered,
               "pointer does not correspond to a registered memory region"),
    KATA_ERROR(cudaErrorIllegalInstruction, "an illegal instruction was encountered"),
    KATA_ERROR(cudaErrorMisalignedAddress, "misaligned address"),
    KATA_ERROR(cudaErrorLaunchFailure, "unspecified launch failure"),
    KATA_ERROR(cudaErrorCooperativeLaunchTooLarge, "too many blocks in cooperative launch"),
    KATA_ERROR(cudaErrorNotPermitted, "operation not permitted"),
    KATA_ERROR(cudaErrorNotSupported, "operation not supported"),
    KATA_ERROR(cudaErrorStreamCaptureUnsupported,
               "operation not permitted when stream is capturing"),
    KATA_ERROR(cudaErrorStreamCaptureInvalidated,
               "operation failed due to a previous error during capture"),
    KATA_ERROR(cudaErrorStreamCaptureMerge,
               "operation would result in a merge of separate capture sequences"),
    KATA_ERROR(cudaErrorStreamCaptureUnmatched,
               "capture was not ended in the same stream as it began"),
    KATA_ERROR(cudaErrorStreamCaptureUnjoined, "capturing stream has unjoined work"),
    KATA_ERROR(cudaErrorStreamCaptureIsolation,
               "dependency created on uncaptured work in another stream"),
    KATA_ERROR(cudaErrorStreamCaptureImplicit,
               "operation would make the legacy stream depend on a capturing blocking stream"),
    KATA_ERROR(cudaErrorCapturedEvent,
               "operation not permitted on an event last recorded in a capturing stream"),
    KATA_ERROR(cudaErrorStreamCaptureWrongThread,
               "attempt to terminate a thread-local capture sequence from another thread"),
    KATA_ERROR(cudaErrorGraphExecUpdateFailure,
               "the graph update was not performed because it included changes which violated "
               "constraints specific to instantiated graph update"),
    KATA_ERROR(cudaErrorInvalidClusterSize,
               "a kernel launch error has occurred due to cluster misconfiguration"),
    KATA_ERROR(cudaErrorUnknown, "unknown error"),
};
#undef KATA_ERROR

ErrorText text_of(cudaError_t code) {
  if (code != cudaSuccess) note_error_worded();
  for (const ErrorText& text : error_texts)
    if (text.code == code) return text;
  return {code, "unrecognized error code", "unrecognized error code"};
}

}  // namespace

extern "C" {

cudaError_t cudaPeekAtLastError() {
  if (this_thread().last_error != cudaSuccess) note_error_read();
  return this_thread().last_error;
}

cudaError_t cudaGetLastError() {
  const cudaError_t error = cudaPeekAtLastError();
  this_thread().last_error = cudaSuccess;
  return error;
}

const char* cudaGetErrorName(cudaError_t code) { return text_of(code).name; }

const char* cudaGetErrorString(cudaError_t code) { return text_of(code).description; }

}  // extern "C"
