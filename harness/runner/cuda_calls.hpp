/// @file
/// What the generated stand-ins for CUDA's functions are made of.
#pragma once

#include <cstddef>
#include <initializer_list>

namespace kata::runner {

struct Bytes {
  void* first;
  std::size_t count;
};

/// Has the judge call the function of this number.
void forward(int function, std::initializer_list<Bytes> arguments, Bytes result);

/// The same, for one that returns text.
const char* forward_for_text(int function, std::initializer_list<Bytes> arguments);

}  // namespace kata::runner
