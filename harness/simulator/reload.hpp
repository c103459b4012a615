/// @file
/// Using a module again for a program that starts afresh, which costs far less than loading it.
#pragma once

namespace kata::sim {

class Module;

/// Gives its variables the values that they had when it was loaded.
void restore_variables(Module& module);

}  // namespace kata::sim
