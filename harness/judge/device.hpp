/// @file
/// All that differs between serving an answer on the simulator and on a GPU. Each check library
/// links one definition.
///
/// The simulator checks every pointer and handle itself, and reaches the runner's memory through
/// sim::runtime::Host. NVIDIA's libraries trust what they are given, so there the judge checks.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "simulator/runtime/faults.hpp"

namespace kata::judge::device {

bool is_gpu();
void start();

/// Null if there is none of that name.
void* function(const char* name);
[[noreturn]] void lack(const std::string& function);

/// Whether the address is in memory that CUDA allocated.
bool owns(std::uint64_t address);

/// Empty if that is no kernel.
std::vector<std::size_t> parameter_sizes(const void* kernel);

/// Where the answer's host code finds a `__managed__` variable, given where the runtime keeps its
/// address.
void* expose_managed(void** variable, std::size_t bytes);

sim::runtime::AfterFault explain_fault(const sim::runtime::HostFault& fault,
                                       const events::HostStack& where);
void close_stepped_pages();

/// Readies a binary that an earlier runner registered for this one. False if it must be added anew.
bool reuse_binary(void** binary);

/// Lets go of what an earlier runner had allocated.
void forget_runner();

/// Brings the answer's view of the device's memory up to date, around each of its calls.
void before_call();
void after_call(std::string_view function);

}  // namespace kata::judge::device
