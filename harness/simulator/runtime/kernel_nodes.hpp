/// @file
/// A launch as a graph holds it, so that the program can read its parameters back.
#pragma once

#include <vector>

#include "simulator/runtime/launches.hpp"

namespace kata::sim::runtime {

/// A kernel node's Work::parameters are a shared pointer to this.
struct KernelCall {
  cudaKernelNodeParams parameters{};  ///< They point at `pointers`, and those at `arguments`.
  bool cooperative = false;
  Dim3 cluster{};
  std::vector<std::vector<std::byte>> arguments;
  std::vector<void*> pointers;
};

/// As launch_work().
Work kernel_node_work(const void* stub, const LaunchShape& shape, void** arguments);

}  // namespace kata::sim::runtime
