/// @file
/// Finds uses of values that nothing set.
#pragma once

#include "simulator/observers/finding_log.hpp"

namespace kata::sim {

class UninitializedDetector : public Observer {
 public:
  explicit UninitializedDetector(FindingLog& log) : log_(log) {}
  void on_undefined_use(const Step& step, Use use, const Origin& origin) override;

 private:
  [[nodiscard]] bool is_library_scratch(const Origin& origin, Site use) const;

  FindingLog& log_;
  std::map<std::pair<const Origin*, Site>, bool> is_scratch_;  ///< By origin and use.
};

}  // namespace kata::sim
