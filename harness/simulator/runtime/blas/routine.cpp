#include "simulator/runtime/blas/routine.hpp"

#include "simulator/runtime/activity.hpp"
#include "simulator/runtime/allowance.hpp"
#include "simulator/runtime/capture.hpp"
#include "simulator/runtime/host.hpp"

namespace kata::sim::runtime::blas {
namespace {

/// Checks a scalar's pointer against the handle's pointer mode.
bool is_device_scalar(const Context& context, const Array& scalar, bool is_result) {
  const bool device_mode = context.pointer_mode == CUBLAS_POINTER_MODE_DEVICE;
  const Span span = locate(scalar.name, {address_of(scalar.pointer), size_of(scalar.type)});
  if (device_mode && span.pageable())
    misuse("blas-host-scalar").with("argument", scalar.name).refuse(cudaErrorInvalidValue);
  if (device_mode || !span.device_only()) return device_mode;
  Mistake mistake = misuse("blas-device-scalar").with("argument", scalar.name).about(*span.region);
  if (!is_result) mistake.refuse(cudaErrorInvalidValue);
  mistake.as_warning().report();  // The real library happens to deliver such a result.
  return true;
}

}  // namespace

cublasStatus_t status_of(const char* name, Body body) {
  const cudaError_t last_error = this_thread().last_error;
  const cudaError_t error = api(name, body);
  this_thread().last_error = last_error;
  switch (error) {
    case cudaSuccess:
      return CUBLAS_STATUS_SUCCESS;
    case cudaErrorInvalidResourceHandle:
      return CUBLAS_STATUS_NOT_INITIALIZED;
    case cudaErrorInvalidValue:
      return CUBLAS_STATUS_INVALID_VALUE;
    case cudaErrorInvalidPitchValue:
      return CUBLAS_STATUS_MAPPING_ERROR;
    case cudaErrorNotSupported:
      return CUBLAS_STATUS_NOT_SUPPORTED;
    default:
      return CUBLAS_STATUS_EXECUTION_FAILED;
  }
}

Scalar::Scalar(const Context& context, const Array& array)
    : array_(array), on_device_(is_device_scalar(context, array, false)) {
  if (on_device_) return;
  std::uint64_t bits = 0;
  host().read(&bits, address_of(array.pointer), size_of(array.type));
  value_ = load(&bits, array.type);
}

double Scalar::get(const OperationPtr& operation) const {
  return on_device_ ? read(operation, vector(array_, 1, 1)).values[0] : value_;
}

void run(const Context& context, const std::function<void(const OperationPtr&)>& routine) {
  enqueue(stream_of(context.stream),
          {cudaGraphNodeTypeKernel, [routine](const OperationPtr& operation) {
             spend_or_end(0);
             record_library_call(operation);
             routine(operation);
           }});
}

void run_for_result(const Context& context, const Array& result,
                    const std::function<double(const OperationPtr&)>& routine) {
  if (is_device_scalar(context, result, true)) {
    run(context, [routine, result](const OperationPtr& operation) {
      write(operation, vector(result, 1, 1), {1, 1, {routine(operation)}});
    });
    return;
  }
  Stream& stream = stream_of(context.stream);
  if (stream.capture != nullptr)
    break_capture(*stream.capture, "capture-forbidden", cudaErrorStreamCaptureUnsupported);
  double value = 0;
  run(context, [&](const OperationPtr& operation) { value = routine(operation); });
  synchronize(stream);
  std::uint64_t bits = 0;
  store(&bits, result.type, value);
  host().write(address_of(result.pointer), &bits, size_of(result.type));
}

void check_size(const char* argument, Index size) { check_argument(size >= 0, argument, size); }

bool is_transposed(const char* argument, cublasOperation_t operation) {
  check_argument(static_cast<unsigned>(operation) <= CUBLAS_OP_C, argument, operation);
  return operation != CUBLAS_OP_N;
}

}  // namespace kata::sim::runtime::blas
