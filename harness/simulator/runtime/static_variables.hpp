/// @file
/// The program's global and static host variables, from its executable's symbol table.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

namespace kata::sim::runtime {

/// The bytes from this address to the end of the variable that holds it, if one does.
std::optional<std::size_t> room_in_static_variable(std::uint64_t address);

}  // namespace kata::sim::runtime
