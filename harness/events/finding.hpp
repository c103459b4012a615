/// @file
/// What a detector found, as data. The Python renderer words it from `cuda_katas/messages/`.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace kata::events {

struct SourceLine {
  std::string file;
  int line = 0;
};

/// Return addresses in the executable, innermost first, minus one and minus the load base.
using HostStack = std::vector<std::uint64_t>;

/// The calling thread's frames that lie in the executable.
HostStack capture_host_stack();

/// A place in the program. The renderer shows its innermost frames in the student's own files.
struct Location {
  std::string role;                ///< What happened here: "write", "launch", "allocation".
  std::vector<SourceLine> device;  ///< Device frames, innermost first.
  HostStack host;                  ///< Host frames, outside all the device frames.
};

enum class Severity { error, warning };

using Fact = std::variant<std::int64_t, double, std::string>;

struct Finding {
  std::string kind;     ///< A kind of the result JSON, such as "race", or "unsupported".
  std::string variant;  ///< Picks the wording: the table `[kind.variant]` of the messages.
  Severity severity = Severity::error;
  std::vector<Location> locations;                  ///< The line to look at first comes first.
  std::vector<std::pair<std::string, Fact>> facts;  ///< Fill the wording's `{placeholders}`.
  std::uint64_t count = 1;                          ///< How many repeats were folded into it.
};

}  // namespace kata::events
