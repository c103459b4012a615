/// @file
/// Joins the PTX of files that were compiled with `-rdc=true` into one module.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace kata::sim::ptx {

/// The units back to back, with a suffix on each private name that would clash. The parser does
/// the rest: it renumbers each unit's files, and keeps one definition of each symbol.
/// Throws SyntaxError.
std::string link(const std::vector<std::string>& units);

struct LinkError {
  enum class Kind : std::uint8_t { undefined, defined_twice };
  Kind kind = Kind::undefined;
  std::string symbol;
  std::string file;  ///< Of a use or of the second definition. Empty if it is not known.
  std::uint32_t line = 0;
};

/// A reason for which a device linker would refuse the units. Throws SyntaxError.
std::optional<LinkError> find_link_error(const std::vector<std::string>& units);

}  // namespace kata::sim::ptx
