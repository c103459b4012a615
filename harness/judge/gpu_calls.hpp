/// @file
/// The calls that the judge makes in its own way on a GPU, since the caller is another process.
#pragma once

#include <string_view>

namespace kata::judge {

/// Null where NVIDIA's own function serves.
void* replacement_for(std::string_view function);

}  // namespace kata::judge
