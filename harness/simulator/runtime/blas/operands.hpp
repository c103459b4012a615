/// @file
/// cuBLAS's matrices and vectors in device memory, read and written with every check.
#pragma once

#include <library_types.h>

#include <cstddef>
#include <cstdint>

#include "simulator/runtime/blas/dense.hpp"
#include "simulator/runtime/spans.hpp"

namespace kata::sim::runtime::blas {

/// A size, step or count. Each routine takes these as `int`, and its `_64` twin as they are.
using Index = std::int64_t;

/// An unsupported type ends the process.
std::size_t size_of(cudaDataType type);
double load(const void* element, cudaDataType type);
void store(void* element, cudaDataType type, double value);

/// A pointer that the program passed.
struct Array {
  const char* name = "";  ///< As in cuBLAS's manual.
  const void* pointer = nullptr;
  cudaDataType type = CUDA_R_32F;

  [[nodiscard]] Array advanced(std::int64_t elements) const;
};

/// Column-major as stored, and what the routine sees is its transpose if `transposed`.
struct Operand {
  Array array;
  std::size_t rows = 0, cols = 0, leading = 0;
  bool transposed = false;
  bool reversed = false;  ///< A vector with a negative increment, which runs from its end.

  /// The bytes from the array's start to the element with this index in storage order.
  [[nodiscard]] std::size_t offset(std::size_t row, std::size_t col) const;
};

/// A matrix that the routine sees as rows × cols. Too small a leading dimension is reported.
Operand matrix(const Array& array, Index rows, Index cols, Index leading, const char* leading_name,
               bool transposed = false);

/// A vector, which the routine sees as one column.
Operand vector(const Array& array, Index size, Index increment);

/// Reports an operand that the device cannot reach in full.
Span check_reachable(const Operand& operand);

/// The same, and tells the race detectors.
Span access(const OperationPtr& operation, const Operand& operand, bool writes);

/// Elements that were never written are reported.
Dense read(const OperationPtr& operation, const Operand& operand);
void write(const OperationPtr& operation, const Operand& operand, const Dense& values);

/// factor * operand. With a zero factor the operand is not read, and may hold anything.
Dense read_scaled(const OperationPtr& operation, const Operand& operand, double factor);

/// c = alpha * a * b + beta * c
void multiply_add(const OperationPtr& operation, double alpha, const Operand& a, const Operand& b,
                  double beta, const Operand& c);

/// One entry of a device array of pointers to `table.type`.
Array read_pointer(const OperationPtr& operation, const Array& table, Index index);

}  // namespace kata::sim::runtime::blas
