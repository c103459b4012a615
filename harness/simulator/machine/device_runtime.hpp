/// @file
/// The calls that kernels make to CUDA's device runtime, to launch other kernels above all.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "events/finding.hpp"

namespace kata::sim {

/// One thread's call. No other block runs meanwhile.
class DeviceCall {
 public:
  virtual ~DeviceCall() = default;

  std::string_view name;  ///< Without `cuda`, such as "GetLastError".
  bool has_stream_per_thread = false;
  /// A struct gives one for each four of its bytes. A narrow one's upper half means nothing.
  std::vector<std::uint64_t> arguments;
  std::uint64_t block = 0;
  std::uint32_t thread = 0;  ///< In its block.
  bool is_rehearsal = false;
  std::vector<events::SourceLine> frames;

  /// As the thread's own store, with all its checks.
  virtual void store(std::uint64_t address, std::span<const std::byte> bytes) = 0;
  /// As `malloc` and `free`.
  virtual std::uint64_t allocate(std::size_t bytes) = 0;
  virtual void release(std::uint64_t pointer) = 0;
  /// Empty if no function has that address.
  [[nodiscard]] virtual std::string_view symbol_at(std::uint64_t address) const = 0;
  /// Tells the observers that the thread enqueues the piece of work with this Nesting::index.
  virtual void enqueue(std::size_t index) = 0;
};

class DeviceRuntime {
 public:
  virtual ~DeviceRuntime() = default;
  /// Returns the call's value.
  virtual std::uint64_t answer(DeviceCall& call) = 0;
};

}  // namespace kata::sim
