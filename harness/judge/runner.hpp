/// @file
/// The judge's side of the conversation with the runner, whose every word may be a lie.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "runner/wire/message.hpp"
#include "runner/wire/protocol.hpp"
#include "simulator/runtime/host_buffers.hpp"

namespace kata::judge {

/// Has the runner call one of the lesson's functions, during a Turn, and serves it meanwhile.
/// Returns what follows Ending::returned, and throws for any other.
wire::Message call_runner(const wire::Message& function_and_arguments);

/// Whether the CUDA call in progress is the answer's, and not the check's own. Only then may the
/// functions below be used.
bool is_serving();

wire::Message read_runner(const std::vector<wire::Range>& ranges);
void read_runner(void* to, std::uint64_t from, std::size_t bytes);
void write_runner(std::uint64_t to, const void* from, std::size_t bytes);
sim::runtime::Fit measure_in_runner(const wire::Range& range);
void call_back_runner(const wire::Callback& callback);
int runner_threads();

/// Ends the run, with a finding at the answer's present call.
[[noreturn]] void stop_at_call(const char* kind, const char* variant, const char* fact,
                               const std::string& value);

}  // namespace kata::judge
