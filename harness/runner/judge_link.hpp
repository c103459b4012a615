/// @file
/// The runner's side of the conversation with the judge.
#pragma once

#include "events/finding.hpp"
#include "runner/wire/message.hpp"
#include "runner/wire/protocol.hpp"

namespace kata::runner {

/// The calling thread's frames. A GPU's findings name no call, so there it saves the time.
events::HostStack frames();

/// Returns the outcome. Meanwhile this thread carries out the judge's orders.
wire::Message ask(wire::Request request, const wire::Message& details,
                  const events::HostStack& where = frames());

}  // namespace kata::runner
