/// @file
/// Finds an `__ldg` of bytes that the same launch has written. No barrier makes that safe.
#pragma once

#include <map>
#include <unordered_map>

#include "simulator/observers/byte_set.hpp"
#include "simulator/observers/finding_log.hpp"

namespace kata::sim {

class ReadOnlyLoads : public Observer {
 public:
  explicit ReadOnlyLoads(FindingLog& log) : log_(log) {}

  [[nodiscard]] Interest interest() const override { return {.global_accesses = true}; }
  void begin_launch(const Launch& /*launch*/, const CodeMap& code) override { code_ = &code; }
  void end_launch() override { written_.clear(); }
  void on_access(const Access& access) override;

 private:
  void check(const Access& load, Site store, const ByteSet& written);

  FindingLog& log_;
  const CodeMap* code_ = nullptr;
  std::unordered_map<Site, bool> is_read_only_;
  std::map<const Region*, std::map<Site, ByteSet>> written_;
};

}  // namespace kata::sim
