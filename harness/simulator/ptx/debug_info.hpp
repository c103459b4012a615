/// @file
/// The variables that a -G build keeps in local memory, from its DWARF sections.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>

#include "simulator/ptx/syntax.hpp"

namespace kata::sim::ptx {

struct LocalVariable {
  std::string name;
  std::uint64_t size = 0;
};

/// By the name of their function's local depot and their offset in it.
using LocalVariables = std::map<std::pair<std::string_view, std::uint64_t>, LocalVariable>;

/// Throws SyntaxError.
LocalVariables find_local_variables(const Module& module);

}  // namespace kata::sim::ptx
