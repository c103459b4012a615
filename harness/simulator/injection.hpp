/// @file
/// Making one of the program's calls fail, to see what it does then.
#pragma once

#include <string>

namespace kata::sim {

/// The `nth` allocation, copy or cuBLAS product from now on fails, counting from 1. An allocation
/// finds no memory. The others do their work, and then return an error.
void inject_failure(int nth);

/// Cancels that, and returns the name of the call that failed; empty if there were too few.
std::string end_injection();

}  // namespace kata::sim
