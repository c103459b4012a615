/// @file
/// The device code that nvcc embedded in the program, and its kernels and variables.
#pragma once

#include <cuda_runtime_api.h>

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "simulator/runtime/capacity.hpp"
#include "simulator/simulator.hpp"

namespace kata::sim::runtime {

/// One translation unit, or all that are linked with `-rdc=true`. It is loaded on a device when
/// that device first needs it.
struct Binary {
  std::vector<std::string> units;          ///< Each one's PTX; empty if it has none that is plain.
  std::map<std::string, Region*> managed;  ///< Its `__managed__` variables, by symbol.
  std::array<Module*, max_devices> modules{};

  Module& module(int device);
};

struct Kernel {
  Binary* binary = nullptr;
  std::string symbol;
  /// What cudaFuncSetAttribute has set on each device.
  std::array<std::optional<std::size_t>, max_devices> dynamic_shared_limit{};
  int shared_carveout = -1;
  Dim3 required_cluster{};
  bool needs_cluster = false, allows_large_clusters = false;

  /// These hold for the current device.
  [[nodiscard]] const KernelInfo& info() const;
  [[nodiscard]] std::uint32_t registers() const;  ///< Zero if unknown.
  [[nodiscard]] std::uint32_t max_threads() const;
  [[nodiscard]] std::size_t max_dynamic_shared() const;
  [[nodiscard]] cudaFuncAttributes attributes() const;
};

Binary& add_binary(const void* fatbin_wrapper);
/// Joins the other relocatable code of the same executable or shared library.
Binary& add_relocatable(const void* fatbin_wrapper);
void add_kernel(Binary& binary, const void* stub, const char* symbol);
/// `shadow` is the host's stand-in, by which the program names the variable.
void add_variable(Binary& binary, const void* shadow, const char* symbol);

/// For a launch by a kernel, which needs no stub on the host.
Kernel kernel_named(Binary& binary, const std::string& symbol);
/// These report a pointer that names no kernel or variable.
Kernel& kernel_of(const void* stub);
Region& variable_of(const void* shadow);
bool is_variable_shadow(const void* pointer);
/// The stand-in of one of the binary's variables on the current device, or null.
const void* shadow_of(Binary& binary, const Region& variable);

/// Gives the current device's variables and kernel attributes their first values again.
void unload_binaries();

}  // namespace kata::sim::runtime
