/// @file
/// The answer's device code, which the judge registers with its own runtime.
#pragma once

#include <cstdint>

#include "runner/wire/message.hpp"
#include "runner/wire/protocol.hpp"

namespace kata::judge {

/// The requests that come from what nvcc generates.
void serve_generated_code(wire::Request request, wire::Message& details, wire::Message& outcome);

/// By which the judge's runtime knows the kernel or the variable that the answer names so.
const void* symbol_for(std::uint64_t address);

}  // namespace kata::judge
