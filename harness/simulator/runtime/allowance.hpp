/// @file
/// What the runtime asks before it works, in case a trial (simulator/trial.hpp) is running.
#pragma once

#include <cstddef>
#include <cstdint>

#include "simulator/machine/launch.hpp"
#include "simulator/runtime/spans.hpp"

namespace kata::sim::runtime {

bool may_launch(const Launch& launch);
/// Call it after a launch, which may have been cut short.
void end_if_host_could_notice();

bool may_transfer(const Span& to, std::size_t bytes);

/// Whether the host is to be sent zeros in place of these bytes.
bool is_hidden(const Span& to, const Span& from);

/// For a library's work, of which no part can be skipped.
void spend_or_end(std::uint64_t instructions);

}  // namespace kata::sim::runtime
