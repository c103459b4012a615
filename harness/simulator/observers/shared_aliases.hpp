/// @file
/// All `extern __shared__` arrays start at one address. This finds a value that is stored through
/// one, overwritten unread through another, and then looked for in the first.
#pragma once

#include <map>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "simulator/observers/finding_log.hpp"

namespace kata::sim {

class SharedAliases : public Observer {
 public:
  explicit SharedAliases(FindingLog& log) : log_(log) {}

  [[nodiscard]] Interest interest() const override { return {.shared_accesses = true}; }
  void begin_launch(const Launch& /*launch*/, const CodeMap& code) override { code_ = &code; }
  void end_launch() override { blocks_.clear(); }
  void end_block(std::uint64_t block) override { blocks_.erase(block); }
  void on_access(const Access& access) override;

 private:
  /// The first byte of an element. The names are symbols; an empty one is not known.
  struct Cell {
    std::string_view written_as, lost_as;
    Site write = 0;
    bool was_read = false;
  };

  std::string_view symbol_at(Site site);
  void report(const Access& load, int lane, const Cell& cell);

  FindingLog& log_;
  const CodeMap* code_ = nullptr;
  std::unordered_map<Site, std::string_view> symbols_;
  std::map<std::uint64_t, std::unordered_map<std::uint64_t, Cell>> blocks_;
};

}  // namespace kata::sim
