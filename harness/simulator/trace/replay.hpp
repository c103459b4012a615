/// @file
/// One thread's path, and if asked its whole block's, from records that come in their order.
#pragma once

#include <map>
#include <nlohmann/json_fwd.hpp>
#include <vector>

#include "simulator/trace/walker.hpp"

namespace kata::sim::trace {

class Replay {
 public:
  /// Of lane `lane` in the warp of `sample`.
  Replay(const Record& sample, int lane, bool with_block);
  Replay(const Replay&) = delete;
  Replay& operator=(const Replay&) = delete;

  /// Other blocks' records are passed over.
  void feed(const Tape& tape, std::uint32_t record);
  /// Sets "thread", "trace" and "film".
  void finish(nlohmann::json& event, const Objects& objects);

 private:
  /// The lanes of a warp that began a line together.
  struct WarpStep {
    std::uint32_t warp = 0;
    std::map<int, LineStep> lanes;
  };

  void add_to_path(const LineStep& step);
  [[nodiscard]] nlohmann::json describe_film(const Objects& objects) const;

  Record sample_;
  int lane_;
  Walker walker_;
  /// The first steps, and then a ring of the last.
  std::vector<LineStep> path_;
  std::uint64_t steps_ = 0;

  std::vector<Walker> block_;
  std::map<std::uint64_t, WarpStep> film_;
  std::size_t filmed_ = 0;
};

}  // namespace kata::sim::trace
