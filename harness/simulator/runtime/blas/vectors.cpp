/// @file
/// cuBLAS's routines on vectors.
#include <algorithm>
#include <cmath>
#include <cstring>

#include "simulator/runtime/blas/routine.hpp"

using namespace kata::sim;
using namespace kata::sim::runtime;
using namespace kata::sim::runtime::blas;

namespace {

/// The routines on one vector treat it as empty unless it runs forwards.
Operand forward_vector(const Array& x, Index n, Index increment) {
  return vector(x, increment > 0 ? n : 0, increment);
}

void dot(const Context& context, const Operand& x, const Operand& y, const Array& result) {
  run_for_result(context, result, [=](const OperationPtr& operation) {
    const Dense left = read(operation, x), right = read(operation, y);
    double sum = 0;
    for (size_t i = 0; i < left.values.size(); ++i) sum += left.values[i] * right.values[i];
    return sum;
  });
}

void nrm2(const Context& context, const Operand& x, const Array& result) {
  run_for_result(context, result, [=](const OperationPtr& operation) {
    long double sum = 0;  // Wide enough for the square of any double.
    for (const long double value : read(operation, x).values) sum += value * value;
    return static_cast<double>(std::sqrt(sum));
  });
}

void asum(const Context& context, const Operand& x, const Array& result) {
  run_for_result(context, result, [=](const OperationPtr& operation) {
    double sum = 0;
    for (const double value : read(operation, x).values) sum += std::abs(value);
    return sum;
  });
}

enum class Extreme { largest, smallest };

/// The first element of that magnitude, counted from one; zero if there is none.
template <typename Int>
void index_of(Extreme extreme, const Context& context, const Operand& x, Int* result) {
  const Array index{"result", result, sizeof(Int) == 8 ? CUDA_R_64I : CUDA_R_32I};
  run_for_result(context, index, [=](const OperationPtr& operation) {
    const std::vector<double> values = read(operation, x).values;
    const auto best = std::min_element(values.begin(), values.end(), [&](double a, double b) {
      return extreme == Extreme::largest ? std::abs(a) > std::abs(b) : std::abs(a) < std::abs(b);
    });
    return values.empty() ? 0.0 : static_cast<double>(best - values.begin() + 1);
  });
}

void axpy(const Context& context, const Array& alpha_pointer, const Operand& x, const Operand& y) {
  run(context, [=, alpha = Scalar(context, alpha_pointer)](const OperationPtr& operation) {
    const double factor = alpha.get(operation);
    if (factor == 0) return;
    Dense sum = read(operation, y);
    add_scaled(sum, factor, read(operation, x));
    write(operation, y, sum);
  });
}

void scal(const Context& context, const Array& alpha_pointer, const Operand& x) {
  run(context, [=, alpha = Scalar(context, alpha_pointer)](const OperationPtr& operation) {
    check_reachable(x);  // Before making room for it, as its size may be wild.
    write(operation, x, read_scaled(operation, x, alpha.get(operation)));
  });
}

/// A vector's bytes with their states, which a copy passes on without using them.
struct Raw {
  std::vector<std::byte> data;
  std::vector<ByteState> state;
};

size_t element_offset(const Operand& x, size_t i) { return x.offset(i % x.rows, i / x.rows); }

Raw read_raw(const OperationPtr& operation, const Operand& x) {
  const Span span = access(operation, x, false);
  const size_t count = x.rows * x.cols, size = size_of(x.array.type);
  Raw raw{std::vector<std::byte>(count * size), std::vector<ByteState>(count * size, byte_defined)};
  for (size_t i = 0; i < count; ++i) {
    std::memcpy(&raw.data[i * size], span.data + element_offset(x, i), size);
    if (span.states())
      span.states()->read(span.offset() + element_offset(x, i), size, &raw.state[i * size]);
  }
  return raw;
}

void write_raw(const OperationPtr& operation, const Operand& x, const Raw& raw) {
  const Span span = access(operation, x, true);
  const size_t size = size_of(x.array.type);
  for (size_t i = 0; i < x.rows * x.cols; ++i) {
    std::memcpy(span.data + element_offset(x, i), &raw.data[i * size], size);
    if (span.states())
      span.states()->write(span.offset() + element_offset(x, i), size, &raw.state[i * size]);
  }
}

void assign(const Context& context, const Operand& x, const Operand& y) {
  run(context,
      [=](const OperationPtr& operation) { write_raw(operation, y, read_raw(operation, x)); });
}

void interchange(const Context& context, const Operand& x, const Operand& y) {
  run(context, [=](const OperationPtr& operation) {
    const Raw old_y = read_raw(operation, y);
    write_raw(operation, y, read_raw(operation, x));
    write_raw(operation, x, old_y);
  });
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type.
#define KATA_BLAS_VECTORS(Int, W, T, S, s)                                                         \
  cublasStatus_t cublas##S##dot_v2##W(cublasHandle_t handle, Int n, const T* x, Int incx,          \
                                      const T* y, Int incy, T* result) {                           \
    return status_of("cublas" #S "dot" #W, [&] {                                                   \
      dot(resolve<Context>(handle), vector(named("x", x), n, incx),                                \
          vector(named("y", y), n, incy), named("result", result));                                \
    });                                                                                            \
  }                                                                                                \
  cublasStatus_t cublas##S##nrm2_v2##W(cublasHandle_t handle, Int n, const T* x, Int incx,         \
                                       T* result) {                                                \
    return status_of("cublas" #S "nrm2" #W, [&] {                                                  \
      nrm2(resolve<Context>(handle), forward_vector(named("x", x), n, incx),                       \
           named("result", result));                                                               \
    });                                                                                            \
  }                                                                                                \
  cublasStatus_t cublas##S##asum_v2##W(cublasHandle_t handle, Int n, const T* x, Int incx,         \
                                       T* result) {                                                \
    return status_of("cublas" #S "asum" #W, [&] {                                                  \
      asum(resolve<Context>(handle), forward_vector(named("x", x), n, incx),                       \
           named("result", result));                                                               \
    });                                                                                            \
  }                                                                                                \
  cublasStatus_t cublasI##s##amax_v2##W(cublasHandle_t handle, Int n, const T* x, Int incx,        \
                                        Int* result) {                                             \
    return status_of("cublasI" #s "amax" #W, [&] {                                                 \
      index_of(Extreme::largest, resolve<Context>(handle), forward_vector(named("x", x), n, incx), \
               result);                                                                            \
    });                                                                                            \
  }                                                                                                \
  cublasStatus_t cublasI##s##amin_v2##W(cublasHandle_t handle, Int n, const T* x, Int incx,        \
                                        Int* result) {                                             \
    return status_of("cublasI" #s "amin" #W, [&] {                                                 \
      index_of(Extreme::smallest, resolve<Context>(handle),                                        \
               forward_vector(named("x", x), n, incx), result);                                    \
    });                                                                                            \
  }                                                                                                \
  cublasStatus_t cublas##S##axpy_v2##W(cublasHandle_t handle, Int n, const T* alpha, const T* x,   \
                                       Int incx, T* y, Int incy) {                                 \
    return status_of("cublas" #S "axpy" #W, [&] {                                                  \
      axpy(resolve<Context>(handle), named("alpha", alpha), vector(named("x", x), n, incx),        \
           vector(named("y", y), n, incy));                                                        \
    });                                                                                            \
  }                                                                                                \
  cublasStatus_t cublas##S##scal_v2##W(cublasHandle_t handle, Int n, const T* alpha, T* x,         \
                                       Int incx) {                                                 \
    return status_of("cublas" #S "scal" #W, [&] {                                                  \
      scal(resolve<Context>(handle), named("alpha", alpha),                                        \
           forward_vector(named("x", x), n, incx));                                                \
    });                                                                                            \
  }                                                                                                \
  cublasStatus_t cublas##S##copy_v2##W(cublasHandle_t handle, Int n, const T* x, Int incx, T* y,   \
                                       Int incy) {                                                 \
    return status_of("cublas" #S "copy" #W, [&] {                                                  \
      assign(resolve<Context>(handle), vector(named("x", x), n, incx),                             \
             vector(named("y", y), n, incy));                                                      \
    });                                                                                            \
  }                                                                                                \
  cublasStatus_t cublas##S##swap_v2##W(cublasHandle_t handle, Int n, T* x, Int incx, T* y,         \
                                       Int incy) {                                                 \
    return status_of("cublas" #S "swap" #W, [&] {                                                  \
      interchange(resolve<Context>(handle), vector(named("x", x), n, incx),                        \
                  vector(named("y", y), n, incy));                                                 \
    });                                                                                            \
  }
// NOLINTEND(bugprone-macro-parentheses)

extern "C" {
KATA_BLAS_BOTH_WIDTHS(KATA_BLAS_VECTORS, float, S, s)
KATA_BLAS_BOTH_WIDTHS(KATA_BLAS_VECTORS, double, D, d)
}
#undef KATA_BLAS_VECTORS
