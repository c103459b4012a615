/// @file
/// The process in which the program's host code runs, and so where its host pointers point.
///
/// For a whole program that is this process. For a lesson's answer it is another: the judge puts
/// its own Host in place. So the runtime never follows a pointer to the program's data itself.
#pragma once

#include <sys/types.h>

#include <cstddef>
#include <cstdint>

#include "simulator/runtime/host_buffers.hpp"

namespace kata::sim::runtime {

/// Pinned or managed memory. It is part of a sparse file, whose holes are the untouched pages.
struct HostPages {
  std::uint64_t address = 0;  ///< The program's view, between inaccessible pages.
  std::byte* data = nullptr;  ///< The simulator's, which is never protected.
  int file = -1;
  off_t start = 0;
};

class Host {
 public:
  virtual ~Host() = default;

  virtual Fit fit(std::uint64_t address, std::size_t bytes);
  /// Where this process has pageable memory that fits. Null if only read() and write() reach it.
  virtual std::byte* data_at(std::uint64_t address);
  /// These fault as the program's own access would.
  virtual void read(void* to, std::uint64_t from, std::size_t bytes);
  virtual void write(std::uint64_t to, const void* from, std::size_t bytes);

  /// Throws std::bad_alloc.
  virtual HostPages map(std::size_t bytes);
  /// The program's view stays reserved and inaccessible, so that a late use faults.
  virtual void unmap(const HostPages& pages, std::size_t bytes);
  virtual void protect(std::uint64_t address, std::size_t bytes, int allowed);

  /// The bytes by which kernels reach memory that the program has registered.
  virtual std::byte* pin(std::uint64_t address, std::size_t bytes);
  virtual void unpin(std::uint64_t) {}
  /// Makes them agree with the program's, before and after the device's work.
  virtual void reconcile_pinned() {}

  virtual bool has_other_threads();
};

Host& host();
void replace_host(Host& other);

}  // namespace kata::sim::runtime
