/// @file
/// cuBLAS's handle and its modes, the names of its statuses, and its copies.
#include "simulator/runtime/blas/routine.hpp"
#include "simulator/runtime/transfers.hpp"

using namespace kata::sim::runtime;
using namespace kata::sim::runtime::blas;

namespace {

struct StatusText {
  cublasStatus_t status;
  const char* name;
  const char* description;
};

/// The descriptions are the real library's, since programs print them.
#define KATA_STATUS(status, description) \
  StatusText { status, #status, description }
constexpr StatusText status_texts[] = {
    KATA_STATUS(CUBLAS_STATUS_SUCCESS, "success"),
    KATA_STATUS(CUBLAS_STATUS_NOT_INITIALIZED, "the library was not initialized"),
    KATA_STATUS(CUBLAS_STATUS_ALLOC_FAILED, "the resource allocation failed"),
    KATA_STATUS(CUBLAS_STATUS_INVALID_VALUE,
                "an unsupported value or parameter was passed to the function"),
    KATA_STATUS(CUBLAS_STATUS_ARCH_MISMATCH,
                "the function requires an architectural feature absent from the device"),
    KATA_STATUS(CUBLAS_STATUS_MAPPING_ERROR, "an access to GPU memory space failed"),
    KATA_STATUS(CUBLAS_STATUS_EXECUTION_FAILED, "the function failed to launch on the GPU"),
    KATA_STATUS(CUBLAS_STATUS_INTERNAL_ERROR, "an internal operation failed"),
    KATA_STATUS(CUBLAS_STATUS_NOT_SUPPORTED, "the requested functionality is not supported"),
    KATA_STATUS(CUBLAS_STATUS_LICENSE_ERROR, "the license check failed"),
};
#undef KATA_STATUS

StatusText text_of(cublasStatus_t status) {
  for (const StatusText& text : status_texts)
    if (text.status == status) return text;
  return {status, "unrecognized status", "unrecognized status"};
}

/// The real library leaves a short leading dimension to the runtime's copy to refuse.
void check_leading(const char* argument, Index leading, const char* name, Index rows, Index cols) {
  check_argument(leading > 0, argument, leading);
  try {
    matrix({name}, rows, cols, leading, argument);
  } catch (const Failure&) {
    throw Failure{cudaErrorInvalidPitchValue};
  }
}

void copy_matrix(Index rows, Index cols, Index element_bytes, const void* from, Index from_leading,
                 void* to, Index to_leading, cudaMemcpyKind kind, Timing timing,
                 cudaStream_t stream = nullptr) {
  check_size("rows", rows);
  check_size("cols", cols);
  check_argument(element_bytes > 0, "elemSize", element_bytes);
  check_leading("lda", from_leading, "A", rows, cols);
  check_leading("ldb", to_leading, "B", rows, cols);
  const size_t element = element_bytes, columns = cols;
  run_copy({{to, saturated_product(to_leading, element)},
            {from, saturated_product(from_leading, element)},
            {saturated_product(rows, element), columns},
            kind},
           timing, stream);
}

void copy_vector(Index size, Index element_bytes, const void* from, Index from_step, void* to,
                 Index to_step, cudaMemcpyKind kind, Timing timing, cudaStream_t stream = nullptr) {
  check_size("n", size);
  check_argument(from_step > 0, "incx", from_step);
  check_argument(to_step > 0, "incy", to_step);
  if (from_step == 1 && to_step == 1 && size > 0) {
    copy_matrix(size, 1, element_bytes, from, size, to, size, kind, timing, stream);
  } else {
    copy_matrix(1, size, element_bytes, from, from_step, to, to_step, kind, timing, stream);
  }
}

}  // namespace

extern "C" {

cublasStatus_t cublasCreate(cublasHandle_t* handle) {
  return status_of("cublasCreate", [&] { give(handle, create<Context>()); });
}

cublasStatus_t cublasDestroy(cublasHandle_t handle) {
  return status_of("cublasDestroy", [&] {
    resolve<Context>(handle).destroy();
    synchronize_device(this_thread().device);
  });
}

cublasStatus_t cublasGetVersion(cublasHandle_t, int* version) {
  return status_of("cublasGetVersion", [&] { required(version) = CUBLAS_VERSION; });
}

cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream) {
  return status_of("cublasSetStream", [&] {
    stream_of(stream);
    resolve<Context>(handle).stream = stream;
  });
}

cublasStatus_t cublasGetStream(cublasHandle_t handle, cudaStream_t* stream) {
  return status_of("cublasGetStream", [&] { required(stream) = resolve<Context>(handle).stream; });
}

cublasStatus_t cublasSetPointerMode(cublasHandle_t handle, cublasPointerMode_t mode) {
  return status_of("cublasSetPointerMode", [&] { resolve<Context>(handle).pointer_mode = mode; });
}

cublasStatus_t cublasGetPointerMode(cublasHandle_t handle, cublasPointerMode_t* mode) {
  return status_of("cublasGetPointerMode",
                   [&] { required(mode) = resolve<Context>(handle).pointer_mode; });
}

cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode) {
  return status_of(__func__, [&] { resolve<Context>(handle).math_mode = mode; });
}

cublasStatus_t cublasGetMathMode(cublasHandle_t handle, cublasMath_t* mode) {
  return status_of(__func__, [&] { required(mode) = resolve<Context>(handle).math_mode; });
}

cublasStatus_t cublasSetAtomicsMode(cublasHandle_t handle, cublasAtomicsMode_t mode) {
  return status_of(__func__, [&] { resolve<Context>(handle).atomics_mode = mode; });
}

cublasStatus_t cublasGetAtomicsMode(cublasHandle_t handle, cublasAtomicsMode_t* mode) {
  return status_of(__func__, [&] { required(mode) = resolve<Context>(handle).atomics_mode; });
}

cublasStatus_t cublasSetWorkspace(cublasHandle_t handle, void*, size_t) {
  return status_of("cublasSetWorkspace", [&] { resolve<Context>(handle); });
}

const char* cublasGetStatusName(cublasStatus_t status) { return text_of(status).name; }

const char* cublasGetStatusString(cublasStatus_t status) { return text_of(status).description; }

#define KATA_BLAS_COPIES(Int, W, Verb, kind)                                                      \
  cublasStatus_t cublas##Verb##Vector##W(Int n, Int bytes, const void* x, Int incx, void* y,      \
                                         Int incy) {                                              \
    return status_of(__func__,                                                                    \
                     [&] { copy_vector(n, bytes, x, incx, y, incy, kind, Timing::plain); });      \
  }                                                                                               \
  cublasStatus_t cublas##Verb##VectorAsync##W(Int n, Int bytes, const void* x, Int incx, void* y, \
                                              Int incy, cudaStream_t stream) {                    \
    return status_of(                                                                             \
        __func__, [&] { copy_vector(n, bytes, x, incx, y, incy, kind, Timing::async, stream); }); \
  }                                                                                               \
  cublasStatus_t cublas##Verb##Matrix##W(Int rows, Int cols, Int bytes, const void* a, Int lda,   \
                                         void* b, Int ldb) {                                      \
    return status_of(                                                                             \
        __func__, [&] { copy_matrix(rows, cols, bytes, a, lda, b, ldb, kind, Timing::plain); });  \
  }                                                                                               \
  cublasStatus_t cublas##Verb##MatrixAsync##W(Int rows, Int cols, Int bytes, const void* a,       \
                                              Int lda, void* b, Int ldb, cudaStream_t stream) {   \
    return status_of(__func__, [&] {                                                              \
      copy_matrix(rows, cols, bytes, a, lda, b, ldb, kind, Timing::async, stream);                \
    });                                                                                           \
  }

KATA_BLAS_BOTH_WIDTHS(KATA_BLAS_COPIES, Set, cudaMemcpyHostToDevice)
KATA_BLAS_BOTH_WIDTHS(KATA_BLAS_COPIES, Get, cudaMemcpyDeviceToHost)
#undef KATA_BLAS_COPIES

}  // extern "C"
