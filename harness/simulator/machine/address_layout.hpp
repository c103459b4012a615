/// @file
/// Where shared, local and parameter memory, and functions, lie among generic addresses.
///
/// Each shared array has a window of its own, and the address of a local array says which array it
/// is. So an index that runs past one array lands in nothing, and not in its neighbour.
#pragma once

#include <cstdint>

namespace kata::sim::layout {

/// The top four bits. Global and constant memory have the host's addresses, which start with zero.
constexpr int tag_shift = 60;
constexpr std::uint64_t function_tag = 4, param_tag = 5, shared_tag = 6, local_tag = 7;
constexpr std::uint64_t stray_column_tag = 10;

constexpr std::uint64_t tag_of(std::uint64_t address) { return address >> tag_shift; }

constexpr std::uint64_t function_base = function_tag << tag_shift;
constexpr std::uint64_t param_base = (param_tag << tag_shift) + (std::uint64_t{1} << 32);
constexpr std::uint64_t shared_base = shared_tag << tag_shift;

/// Shared addresses have 32 bits: the window, then the place in it.
constexpr int window_shift = 20;
constexpr std::uint32_t shared_windows = 2048;
constexpr std::uint32_t shared_address(std::uint32_t window) {
  return (window << window_shift) + (1 << (window_shift - 2));
}
/// Every `extern __shared__` array starts here. Window 0 stays empty, for null pointers.
constexpr std::uint32_t dynamic_window = 1;
/// The scratch memory that the driver gives each block, for cooperative groups.
constexpr std::uint32_t reserved_window = 2, reserved_shared_bytes = 1024;
constexpr std::uint32_t first_array_window = 3;

/// A local address is the variable (0 for none), its start in the thread's stack, and an offset.
constexpr int variable_shift = 44, start_shift = 24;
constexpr std::uint64_t local_variables = 1 << 16, stack_limit = 1 << 19, local_bias = 1 << 23;
/// What one call may take with `alloca`. A GPU thread's whole stack is 1 KiB by default.
constexpr std::uint64_t arena_bytes = 8192;

constexpr std::uint64_t local_address(std::uint64_t variable, std::uint64_t start) {
  return local_tag << tag_shift | variable << variable_shift | start << start_shift | local_bias;
}
constexpr std::uint64_t local_variable(std::uint64_t address) {
  return address >> variable_shift & (local_variables - 1);
}
constexpr std::uint64_t local_start(std::uint64_t address) {
  return address >> start_shift & (2 * stack_limit - 1);
}
/// Wraps around below the start.
constexpr std::uint64_t local_offset(std::uint64_t address) {
  return (address & (2 * local_bias - 1)) - local_bias;
}

/// In place of the address of `a[row][column]`, if the row has no such column. The upper word has
/// the column. The lower has the row's length, above room for any offset that is added later.
constexpr int columns_shift = 19;
constexpr std::uint32_t most_columns = (1 << (32 - columns_shift)) - 1;

constexpr std::uint32_t stray_high(std::uint32_t column) {
  return stray_column_tag << (tag_shift - 32) | column << 4 >> 4;
}
constexpr std::uint32_t stray_low(std::uint32_t columns) {
  return (2 * columns + 1) << (columns_shift - 1);
}
constexpr std::int64_t stray_column(std::uint64_t address) {
  return static_cast<std::int64_t>(address << 4) >> 36;
}
constexpr std::uint32_t stray_columns(std::uint64_t address) {
  return static_cast<std::uint32_t>(address) >> columns_shift;
}

}  // namespace kata::sim::layout
