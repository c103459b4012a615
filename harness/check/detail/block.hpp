/// @file
/// Owned bytes in device, host or pinned memory.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>

#include "check/array.hpp"

namespace kata::detail {

/// For the harness's own CUDA calls: throws std::runtime_error, naming `action`.
void require(cudaError_t status, const char* action);

struct Address {
  std::byte* pointer = nullptr;
  bool on_device = false;

  Address operator+(std::size_t bytes) const { return {pointer + bytes, on_device}; }
};

/// Rows of `row_bytes` each, `pitch` bytes apart.
struct Rows {
  Address first;
  std::size_t pitch = 0;
};

void copy(Address to, Address from, std::size_t bytes);
void copy(Rows to, Rows from, std::size_t row_bytes, std::size_t rows);
void fill(Address to, std::byte value, std::size_t bytes);

/// Aligned to 256 bytes, and not initialised.
class Block {
 public:
  /// The answer's process can reach pinned memory, and host memory that `is_shown`.
  Block(Memory memory, std::size_t bytes, bool is_shown = false);
  Block(const Block&) = delete;
  Block& operator=(const Block&) = delete;
  ~Block();

  Address begin() const { return {static_cast<std::byte*>(pointer_), memory_ == Memory::device}; }
  std::size_t size() const { return bytes_; }

  template <class T>
  T* as() const {
    return static_cast<T*>(pointer_);
  }

 private:
  Memory memory_;
  std::size_t bytes_;
  void* pointer_ = nullptr;
};

}  // namespace kata::detail
