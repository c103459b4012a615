/// @file
/// The arrays that a case hands to the student's function.
///
/// Every array alive takes part in every run: beforehand, outputs are poisoned and writable
/// inputs restored; afterwards, inputs, row padding and guard zones must be as they were.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "check/element.hpp"

namespace kata {

/// Row-major. `{n}` is a vector; n `float4` values are `{n, 4}` floats.
struct Shape {
  int rows = 1, cols = 1;

  std::size_t size() const { return static_cast<std::size_t>(rows) * cols; }
};

enum class Memory { device, host, pinned };

struct Layout {
  Memory memory = Memory::device;
  bool pitched = false;   ///< Rows are padded to a multiple of 512 bytes, as by cudaMallocPitch.
  int padding = 0;        ///< Or: spare elements after each row, for a leading dimension.
  int offset = 0;         ///< Elements by which the start misses 256-byte alignment.
  bool writable = false;  ///< An input that is also an output, such as SAXPY's y.
};

inline constexpr Layout on_host{.memory = Memory::host};
inline constexpr Layout pinned{.memory = Memory::pinned};
inline constexpr Layout pitched{.pitched = true};
inline constexpr Layout writable{.writable = true};

/// A uniform distribution. Integer arrays always get whole numbers, with both ends included.
struct Values {
  double low = -1, high = 1;
  bool whole = false;
};

inline constexpr Values signed_values{};
/// Sums of up to a million products of these are exact in float, in any order.
inline constexpr Values small_integers{.low = -4, .high = 4, .whole = true};

/// The next number in [low, high) of the case's seeded sequence, for inputs with a structure.
double uniform(double low = -1, double high = 1);

using ValueAt = std::function<double(int row, int col)>;

namespace detail {
class Storage;
}

/// An array of any element type. It can be neither copied nor moved.
class Buffer {
 public:
  Buffer(std::string name, Element element, Shape shape, Layout layout, Values values);
  Buffer(std::string name, Element element, Shape shape, Layout layout, const ValueAt& value_at);
  Buffer(std::string name, Element element, Shape shape, Layout layout);
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer();

  int rows() const { return contents_->shape.rows; }
  int cols() const { return contents_->shape.cols; }
  int stride() const;         ///< Elements from one row to the next.
  std::size_t pitch() const;  ///< Bytes from one row to the next.

  /// What the last run left in an output or a writable input.
  double got(int row, int col = 0) const;

  detail::Storage& storage() const { return *storage_; }

  /// What an input was given, densely, starting at element `rotation` and wrapping round.
  struct Contents {
    Shape shape;
    const void* values = nullptr;
    std::size_t rotation = 0;

    std::size_t index(int row, int col) const {
      const std::size_t i = static_cast<std::size_t>(row) * shape.cols + col + rotation;
      return i < shape.size() ? i : i - shape.size();
    }
  };

 protected:
  void* pointer() const;
  const Contents& contents() const { return *contents_; }

 private:
  std::unique_ptr<detail::Storage> storage_;
  const Contents* contents_;
};

/// T is float, double, int or kata::Bfloat16.
template <class T>
class Array : public Buffer {
 public:
  using Buffer::Buffer;

  /// The pointer for the student's function. `data<float4>()` gives it another type.
  template <class As = T>
  As* data() {
    return static_cast<As*>(pointer());
  }
  template <class As = T>
  const As* data() const {
    return static_cast<const As*>(pointer());
  }

  /// What an input held before the last run, exactly.
  double at(int row, int col = 0) const {
    return static_cast<const T*>(contents().values)[contents().index(row, col)];
  }
};

/// `name` is the parameter's name in the contract: findings and counts use it.
template <class T>
Array<T> random_input(const char* name, Shape shape, Values values = {}, Layout layout = {}) {
  return {name, element_of<T>, shape, layout, values};
}

/// Calls `value_at` once for each element, in row-major order, and rounds the result to T.
template <class T>
Array<T> input(const char* name, Shape shape, const ValueAt& value_at, Layout layout = {}) {
  return {name, element_of<T>, shape, layout, value_at};
}

/// An output or scratch space. It holds NaN (or, of integers, garbage) when a run begins.
/// For a value that the function returns, use `{1}` and kata::on_host, and assign to `*data()`.
template <class T>
Array<T> poisoned_output(const char* name, Shape shape, Layout layout = {}) {
  return {name, element_of<T>, shape, layout};
}

}  // namespace kata
