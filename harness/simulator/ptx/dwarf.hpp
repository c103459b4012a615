/// @file
/// The entries of the DWARF sections that nvcc writes into a -G build, and GCC into host code.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "simulator/ptx/debug_info.hpp"

namespace kata::sim::ptx::dwarf {

// Codes of DWARF 2.
constexpr std::uint64_t tag_array = 0x01, tag_enumeration = 0x04, tag_parameter = 0x05,
                        tag_member = 0x0d, tag_pointer = 0x0f, tag_reference = 0x10,
                        tag_inlined = 0x1d, tag_subrange = 0x21, tag_base_type = 0x24,
                        tag_function = 0x2e, tag_variable = 0x34;

/// Entries name each other by their offsets in the section.
struct Entry {
  std::uint64_t tag = 0, parent = 0, type = 0, origin = 0;
  std::uint64_t byte_size = 0, encoding = 0;
  std::uint64_t elements = 1;  ///< Of an array, in all; of a subrange, along that side.
  std::string name;
  std::uint32_t file = 0;
  InlinedCall call;  ///< A function has the labels too.

  // Where a variable or a member is.
  std::string_view symbol;                    ///< Its own, or its function's local depot.
  std::optional<std::uint64_t> depot_offset;  ///< If it is the depot.
  std::optional<std::uint64_t> member_offset;
  std::string only_register;
  std::optional<std::uint64_t> location_list;

  // Of host code.
  std::optional<std::int64_t> frame_offset;  ///< Of a variable.
  std::uint64_t address = 0;                 ///< Of a function's first instruction.
  std::uint64_t producer = 0;  ///< Of a unit: its compiler and flags, in `.debug_str`.
};

using Entries = std::map<std::uint64_t, Entry>;

/// Empty unless the unit was built with -G. Throws SyntaxError.
Entries read_entries(const Unit& unit);

/// Those of each unit of DWARF 4 in an executable's sections. Throws SyntaxError.
std::vector<Entries> read_host_entries(std::string_view info, std::string_view abbreviations);

/// Zero if it is not known.
std::uint64_t size_of(const Entries& entries, std::uint64_t type);

/// A register that holds a variable between two labels.
struct Residence {
  std::string_view first_label, end_label;
  std::string in_register;
};

/// By the offsets that Entry::location_list gives. Throws SyntaxError.
std::map<std::uint64_t, std::vector<Residence>> read_location_lists(const Unit& unit);

}  // namespace kata::sim::ptx::dwarf
