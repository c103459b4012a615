/// @file
/// What only the DWARF sections of a -G build say: its local variables, and what it inlined.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "simulator/ptx/syntax.hpp"

namespace kata::sim::ptx {

struct LocalVariable {
  std::string name;
  std::uint64_t size = 0;
  std::uint32_t file = 0;  ///< That declares it, as in Module::files. Zero if it is not known.
  bool is_array = true;
  /// The device function of the program's own with which it dies. The machine fills this in.
  const Function* owner = nullptr;
};

/// By the name of their function's local depot and their offset in it.
using LocalVariables = std::map<std::pair<std::string_view, std::uint64_t>, LocalVariable>;

/// The body of a `__forceinline__` function, between two labels.
struct InlinedCall {
  std::string_view first_label, end_label;
  std::uint32_t file = 0, line = 0;  ///< Of the call.
};

struct DebugInfo {
  LocalVariables variables;
  /// The bytes of a row and of its elements, in each array of several dimensions.
  std::set<std::pair<std::uint64_t, std::uint64_t>> rows;
  std::vector<InlinedCall> inlined_calls;  ///< Each before those inside it.
};

/// Throws SyntaxError.
DebugInfo read_debug_info(const Module& module);

}  // namespace kata::sim::ptx
