/// @file
/// What every cuBLAS call shares: the handle, the status, scalars and results.
#pragma once

#include <cublas_v2.h>

#include <functional>

#include "simulator/runtime/blas/operands.hpp"
#include "simulator/runtime/handles.hpp"

namespace kata::sim::runtime::blas {

struct Context : Handle {
  static constexpr const char* noun = "cuBLAS handle";

  cudaStream_t stream = nullptr;
  cublasPointerMode_t pointer_mode = CUBLAS_POINTER_MODE_HOST;
  cublasMath_t math_mode = CUBLAS_DEFAULT_MATH;
  cublasAtomicsMode_t atomics_mode = CUBLAS_ATOMICS_NOT_ALLOWED;
};

/// Like api(), but it returns a cuBLAS status and leaves the runtime's last error alone.
cublasStatus_t status_of(const char* name, Body body);

/// An alpha or a beta. One in host memory is read at the call, one on the device when the work
/// runs.
class Scalar {
 public:
  Scalar(const Context& context, const Array& array);

  [[nodiscard]] double get(const OperationPtr& operation) const;

 private:
  Array array_;
  bool on_device_;
  double value_ = 0;
};

/// Enqueues a routine in the handle's stream.
void run(const Context& context, const std::function<void(const OperationPtr&)>& routine);

/// The same for one that gives a number. If that goes to the host, the call waits for it.
void run_for_result(const Context& context, const Array& result,
                    const std::function<double(const OperationPtr&)>& routine);

/// These report a bad argument.
void check_size(const char* argument, Index size);
bool is_transposed(const char* argument, cublasOperation_t operation);

/// Has `define` make its routines twice. It is given the type of their sizes and their suffix.
#define KATA_BLAS_BOTH_WIDTHS(define, ...) \
  define(int, , __VA_ARGS__) define(int64_t, _64, __VA_ARGS__)

template <typename T>
constexpr cudaDataType type_of = sizeof(T) == 8   ? CUDA_R_64F
                                 : sizeof(T) == 4 ? CUDA_R_32F
                                                  : CUDA_R_16F;

/// An array of double, float or half.
template <typename T>
Array named(const char* name, const T* pointer) {
  return {name, pointer, type_of<T>};
}

}  // namespace kata::sim::runtime::blas
