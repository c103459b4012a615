#include "simulator/runtime/binaries.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cstring>
#include <deque>

#include "simulator/card/target.hpp"
#include "simulator/ptx/lexer.hpp"
#include "simulator/ptx/link.hpp"
#include "simulator/runtime/devices.hpp"
#include "simulator/runtime/faults.hpp"
#include "simulator/runtime/mistake.hpp"
#include "simulator/runtime/settings.hpp"

namespace kata::sim::runtime {
namespace {

constexpr cudaError_t bad_kernel =
    CUDART_VERSION >= 13000 ? cudaErrorInvalidResourceHandle : cudaErrorInvalidDeviceFunction;

struct Variable {
  Binary* binary = nullptr;
  std::string symbol;
};

struct Program {
  std::deque<Binary> binaries;
  std::map<const void*, Binary*> linked;  ///< By where their executable or library is loaded.
  std::map<const void*, Kernel> kernels;
  std::map<const void*, Variable> variables;
};

template <typename T>
T field(const char* record, std::size_t offset) {
  T value;
  std::memcpy(&value, record + offset, sizeof value);
  return value;
}

/// The first uncompressed PTX among a fatbin's entries, which lie back to back after its header.
std::string_view embedded_ptx(const void* wrapper) {
  constexpr std::uint32_t fatbin_magic = 0xBA55ED50;
  constexpr std::uint16_t ptx_kind = 1;
  constexpr std::uint64_t compressed_flags = 0x2000 | 0x8000;

  const char* fatbin = field<const char*>(static_cast<const char*>(wrapper), 8);
  if (field<std::uint32_t>(fatbin, 0) != fatbin_magic) return {};
  const char* entry = fatbin + field<std::uint16_t>(fatbin, 6);
  const char* const end = entry + field<std::uint64_t>(fatbin, 8);
  constexpr std::ptrdiff_t least_header = 48;
  while (end - entry >= least_header) {
    const std::size_t header = field<std::uint32_t>(entry, 4), left = end - entry;
    const auto padded_size = field<std::uint64_t>(entry, 8);
    if (header < least_header || header > left || padded_size > left - header) break;
    const char* payload = entry + header;
    if (field<std::uint16_t>(entry, 0) == ptx_kind &&
        (field<std::uint64_t>(entry, 40) & compressed_flags) == 0)
      return {payload, strnlen(payload, padded_size)};
    entry = payload + padded_size;
  }
  return {};
}

std::string take_in_ptx(const void* wrapper) {
  const std::string_view text = embedded_ptx(wrapper);
  raise_target(ptx::capability_of(text));
  return std::string(text);
}

std::string linked_ptx(const std::vector<std::string>& units) try {
  if (std::ranges::any_of(units, &std::string::empty))
    unsupported("device code that holds no uncompressed PTX");
  return ptx::link(units);
} catch (const ptx::SyntaxError& error) {
  unsupported((std::string("this PTX (") + error.what() + ')').c_str());
}

}  // namespace

Module& Binary::module(int device) {
  if (modules[device] != nullptr) return *modules[device];
  std::string text = linked_ptx(units);
  if (device != 0 && !managed.empty()) module(0);  // That gives them their initial values.
  modules[device] = &simulator().load(std::move(text), device, managed);
  watch_host_faults();
  return *modules[device];
}

const KernelInfo& Kernel::info() const {
  const KernelInfo* found = simulator().find_kernel(binary->module(this_thread().device), symbol);
  if (found == nullptr) misuse("not-a-kernel").refuse(bad_kernel);
  return *found;
}

std::uint32_t Kernel::registers() const {
  const auto found = settings().registers.find(symbol);
  return found == settings().registers.end() ? 0 : found->second;
}

std::uint32_t Kernel::max_threads() const {
  // A warp's registers come in lots of 256, from one of the register file's four quarters.
  constexpr std::uint32_t lot = 256, quarters = 4;
  const std::uint32_t per_warp = (std::max(registers(), 1U) * warp_size + lot - 1) / lot * lot;
  const std::uint32_t warps = target().card.residency.registers / quarters / per_warp * quarters;
  const std::uint32_t bound = info().max_threads;
  return std::min<std::uint32_t>(
      {warps * warp_size, target().threads_per_block, bound == 0 ? UINT32_MAX : bound});
}

std::size_t Kernel::max_dynamic_shared() const {
  const std::size_t fixed =
      std::min<std::size_t>(info().static_shared_bytes, target().shared_per_block);
  return dynamic_shared_limit[this_thread().device].value_or(target().shared_per_block - fixed);
}

cudaFuncAttributes Kernel::attributes() const {
  cudaFuncAttributes found{};
  found.sharedSizeBytes = info().static_shared_bytes;
  found.localSizeBytes = info().local_bytes;
  found.maxThreadsPerBlock = max_threads();
  found.numRegs = registers();
  found.ptxVersion = found.binaryVersion = info().capability;
  const Dim3& cluster = volume(info().cluster) > 0 ? info().cluster : required_cluster;
  found.requiredClusterWidth = cluster[0];
  found.requiredClusterHeight = cluster[1];
  found.requiredClusterDepth = cluster[2];
  found.clusterDimMustBeSet = info().needs_cluster || needs_cluster;
  found.nonPortableClusterSizeAllowed = allows_large_clusters;
  found.maxDynamicSharedSizeBytes = max_dynamic_shared();
  found.preferredShmemCarveout = shared_carveout;
  return found;
}

Binary& add_binary(const void* fatbin_wrapper) {
  return global<Program>().binaries.emplace_back(Binary{{take_in_ptx(fatbin_wrapper)}});
}

Binary& add_relocatable(const void* fatbin_wrapper) {
  Dl_info image{};
  dladdr(fatbin_wrapper, &image);
  Binary*& binary = global<Program>().linked[image.dli_fbase];
  if (binary == nullptr) binary = &global<Program>().binaries.emplace_back();
  if (std::ranges::any_of(binary->modules, std::identity()))
    unsupported("a use of linked device code before main, while files are still to be registered");
  binary->units.push_back(take_in_ptx(fatbin_wrapper));
  return *binary;
}

void add_kernel(Binary& binary, const void* stub, const char* symbol) {
  global<Program>().kernels.insert_or_assign(stub, Kernel{&binary, symbol});
}

void add_variable(Binary& binary, const void* shadow, const char* symbol) {
  global<Program>().variables.insert_or_assign(shadow, Variable{&binary, symbol});
}

Kernel& kernel_of(const void* stub) {
  const auto found = global<Program>().kernels.find(stub);
  if (found == global<Program>().kernels.end()) misuse("not-a-kernel").refuse(bad_kernel);
  return found->second;
}

Kernel kernel_named(Binary& binary, const std::string& symbol) {
  for (const auto& [stub, kernel] : global<Program>().kernels)
    if (kernel.binary == &binary && kernel.symbol == symbol) return kernel;
  return {&binary, symbol};
}

Region& variable_of(const void* shadow) {
  if (!is_variable_shadow(shadow)) misuse("not-a-symbol").refuse(cudaErrorInvalidSymbol);
  const auto& [binary, symbol] = global<Program>().variables[shadow];
  Module& module = binary->module(this_thread().device);
  if (binary->managed.contains(symbol)) return *binary->managed[symbol];
  Region* region = simulator().find_variable(module, symbol);
  if (region == nullptr) unsupported("a variable that its file's device code does not define");
  return *region;
}

bool is_variable_shadow(const void* pointer) {
  return global<Program>().variables.contains(pointer);
}

const void* shadow_of(Binary& binary, const Region& variable) {
  Module& module = binary.module(this_thread().device);
  for (const auto& [shadow, known] : global<Program>().variables)
    if (known.binary == &binary && simulator().find_variable(module, known.symbol) == &variable)
      return shadow;
  return nullptr;
}

void unload_binaries() {
  const int device = this_thread().device;
  for (Binary& binary : global<Program>().binaries) binary.modules[device] = nullptr;
  for (auto& [stub, kernel] : global<Program>().kernels) kernel.dynamic_shared_limit[device] = {};
}

}  // namespace kata::sim::runtime
