/// @file
/// Symbols and files as a student knows them.
#pragma once

#include <string>
#include <string_view>

namespace kata::sim {

/// A kernel's name with its template arguments, but no return type or parameters.
std::string kernel_name(std::string_view symbol);

/// A variable's name, without the function or namespace that holds it.
std::string variable_name(std::string_view symbol);

}  // namespace kata::sim
