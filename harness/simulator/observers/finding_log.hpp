/// @file
/// Collects a launch's findings: repeats folded, root causes first.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "events/finding.hpp"
#include "simulator/machine/observer.hpp"

namespace kata::sim {

inline constexpr std::string_view cub_headers = "/cub/", group_headers = "/cooperative_groups";

class FindingLog {
 public:
  explicit FindingLog(const CodeMap& code) : code_(code) {}

  /// Findings from here on belong to this launch.
  void begin(const Launch& launch) { launch_ = &launch; }

  /// Counts a repeat and returns null, or returns a new finding for the caller to fill in.
  /// `kind` and `variant` are literals; `other` tells apart findings at one site.
  events::Finding* add(std::string_view kind, std::string_view variant, Site site,
                       std::uint64_t other = 0, std::uint64_t times = 1);
  /// Forgets the finding that add() just returned, and keeps quiet about its repeats.
  void dismiss() { pending_.back().count = 0; }

  /// Sends the findings to the report channel, but none that an earlier launch already had.
  void flush();
  void discard();

  [[nodiscard]] events::Location locate(std::string role, Site site) const;
  /// Adds the first lane's place, and the facts `thread`, `block` and `kernel`.
  void witness(events::Finding& finding, std::string role, const Step& step) const;
  /// Adds the facts `space`, `name` and `size`, and where it was allocated.
  static void describe(events::Finding& finding, const Region& region);
  /// Adds a second thread's place, and the fact `other_thread`.
  void add_other(events::Finding& finding, const Step& other) const;
  void add_launch(events::Finding& finding) const;
  /// Whether no frame of the site is the student's.
  [[nodiscard]] bool is_library_code(Site site) const;
  /// Whether some frame of the site is in this library of the toolkit.
  [[nodiscard]] bool is_inside(std::string_view library, Site site) const;
  /// The same, unless the library has called the student's code back from there.
  [[nodiscard]] bool is_work_of(std::string_view library, Site site) const;

  [[nodiscard]] bool is_async_copy(Site site) const {
    const ptx::Opcode* opcode = code_.info(site).opcode;
    return opcode != nullptr && opcode->base() == "cp";
  }

  [[nodiscard]] const Launch& launch() const { return *launch_; }

 private:
  using Key = std::tuple<std::string_view, std::string_view, Site, std::uint64_t>;

  [[nodiscard]] std::string first_thread(const Step& step) const;

  const CodeMap& code_;
  const Launch* launch_ = nullptr;
  std::vector<events::Finding> pending_;
  std::map<Key, std::size_t> indices_;
  std::set<std::string> sent_;
};

/// "(3,1)": as many coordinates of a linear index as `size` has dimensions.
std::string coordinates(std::uint64_t index, const Dim3& size);

}  // namespace kata::sim
