/// @file
/// Makes a CUDA call for the answer, in the judge's own runtime.
#pragma once

#include "runner/wire/message.hpp"

namespace kata::judge {

void forward_call(wire::Message& details, wire::Message& outcome);

}  // namespace kata::judge
