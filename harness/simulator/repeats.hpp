/// @file
/// Skips a launch that has run before on the same memory, as in a timing loop.
///
/// The machine is deterministic, so such a launch would find the same faults and write the same
/// bytes. Those are mostly still there; if not, they are put back from a copy.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "simulator/simulator.hpp"

namespace kata::sim {

class Repeats {
 public:
  /// Returns what the launch would, once memory is as the launch would leave it. If it returns
  /// nothing, the launch must run, and remember() may follow.
  const LaunchResult* skip(const Launch& launch, const LaunchOptions& options);
  void remember(const LaunchResult& result);

 private:
  /// The part of a region from the first byte that a launch touched to the last.
  struct Span {
    std::uint64_t first = UINT64_MAX, end = 0;
    std::uint64_t version = UINT64_MAX;  ///< Of an input before the launch; of an output after it.
    std::optional<std::uint64_t> hash;   ///< Of an input.
    std::vector<std::byte> data;         ///< Of an output, once it has been needed.
    std::vector<ByteState> states;       ///< Likewise, unless they are all defined.

    [[nodiscard]] bool is_unchanged(const Region& region) const {
      return !region.is_host_visible() && region.version == version;
    }
  };
  struct Record {
    LaunchResult result;
    std::map<Region*, Span> inputs, outputs;
    std::uint64_t changes = 0;  ///< How often in a row its inputs were others.
    std::size_t footprint_bytes = 0, copied_bytes = 0;
  };

  static bool has_same_inputs(Record& record, int threads);
  static void restore(const Record& record, Region& region, Span& span);

  std::map<std::string, Record> records_;
  std::size_t footprint_bytes_ = 0, copied_bytes_ = 0;
  std::string key_;  ///< Of the launch that skip() last let run.
  bool needs_outputs_ = false;
};

}  // namespace kata::sim
