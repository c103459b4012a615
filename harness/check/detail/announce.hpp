/// @file
/// Writes the events of protocol.hpp.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "check/detail/diagnosis.hpp"
#include "check/detail/speed.hpp"

namespace kata::detail {

/// A `TEST_CASE`.
struct PlannedCase {
  std::string name, part, stage;
  int number = 0;       ///< Its place in the file, from 1.
  bool hidden = false;  ///< It is from the lesson's hidden.cpp.
};

namespace announce {

void plan(bool simulator, const std::vector<std::string>& parts,
          const std::vector<PlannedCase>& cases);
void device(const Card& card, const Peak& peak);
void begin_case(const std::string& name);
void error_map(const std::string& array, const ErrorMap& map);
/// After the findings of a large case. `passing` is empty if no smaller size is known to pass.
void failing_size(const std::string& first_seen, const std::string& passing, const char* cause);
void budget(const std::string& what, double measured, double limit, bool is_cap, bool met,
            bool attempted);
void benchmark(const Speed& speed);
void planned_case(const PlannedCase& test);
void end_case(const PlannedCase& test, bool finished, bool correct);
void end_part(std::optional<bool> correct, std::optional<bool> clean, std::optional<bool> budget);
void error(const std::string& message);
void done(bool passed);

}  // namespace announce
}  // namespace kata::detail
