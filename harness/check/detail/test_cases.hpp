/// @file
/// The lesson's doctest cases, one at a time.
#pragma once

#include <string>
#include <vector>

#include "check/detail/announce.hpp"

namespace kata::detail {

/// In the order of the file.
std::vector<PlannedCase> list_test_cases();

/// Returns the exception or failed doctest assertion that ended it; empty if there was none.
std::string run_test_case(const PlannedCase& test);

}  // namespace kata::detail
