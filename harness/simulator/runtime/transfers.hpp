/// @file
/// Copies and fills of up to three dimensions, which all the API's forms come down to.
#pragma once

#include <cstddef>
#include <cstdint>

#include "simulator/runtime/streams.hpp"

namespace kata::sim::runtime {

/// One side of a copy or fill. Pitches are in bytes.
struct Place {
  const void* pointer = nullptr;
  std::size_t row_pitch = 0, slice_pitch = 0;
};

struct Box {
  std::size_t width = 0;  ///< In bytes.
  std::size_t rows = 1, slices = 1;
  bool pitched = false;  ///< The program gave the pitches, so they must hold a row.

  [[nodiscard]] std::size_t bytes() const { return width * rows * slices; }
};

struct Copy {
  Place to, from;
  Box box;
  cudaMemcpyKind kind = cudaMemcpyDefault;
};

struct Fill {
  Place to;
  Box box;
  std::uint32_t value = 0;
  std::size_t value_bytes = 1;
  bool is_small_number = false;  ///< The value, so it may be meant for each int or float.
};

/// Whether the call is a plain one, or one of those that end in Async.
enum class Timing { plain, async };

Copy to_symbol(const void* symbol, const void* from, std::size_t bytes, std::size_t offset,
               cudaMemcpyKind kind);
Copy from_symbol(void* to, const void* symbol, std::size_t bytes, std::size_t offset,
                 cudaMemcpyKind kind);
Copy copy_3d(const cudaMemcpy3DParms& parameters);

/// These check the arguments, and report what is wrong with them.
Work copy_work(const Copy& copy);
Work fill_work(const Fill& fill);

/// These enqueue the work, and make the host wait for it if the real runtime does.
void run_copy(const Copy& copy, Timing timing, cudaStream_t stream = nullptr);
void run_fill(const Fill& fill, Timing timing, cudaStream_t stream = nullptr);

}  // namespace kata::sim::runtime
