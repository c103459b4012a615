/// @file
/// Follows a run, and answers one question about it with a "trace" event.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "simulator/machine/machine.hpp"
#include "simulator/trace/control.hpp"

namespace kata::sim::trace {

/// The settings' "trace": an `element` by its name, or a `block` and a `thread`; perhaps a
/// `launch`, and `film` for the whole block's steps. With neither, it explains the first NaN or
/// infinity that is stored. It begins at once, unless it `waits` for a check's word.
void ask(const nlohmann::json& question);

/// Whether launches are to run as they were written, under watch().
bool is_following();

/// Each array comes with the region that holds it.
void begin(const std::vector<std::pair<TracedArray, const Region*>>& arrays);
/// Gives the answer, unless that has been done. Returns whether there was one.
bool end();

/// The observer for this launch. end_launch() must follow it.
Observer& watch(const Kernel& kernel, const Launch& launch, const AddressSpace& memory);
void end_launch();
void note_transfer(const OperationPtr& operation, const Region& region, const Extent& extent,
                   bool writes);

}  // namespace kata::sim::trace
