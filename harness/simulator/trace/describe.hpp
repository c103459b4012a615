/// @file
/// Values, steps and threads as the "trace" event has them.
#pragma once

#include <nlohmann/json.hpp>

#include "simulator/trace/walker.hpp"

namespace kata::sim::trace {

/// A number or a truth value; or text, for a pointer, "nan", "inf", "-inf" and "unset".
nlohmann::json describe(const Value& value, const Objects& objects);
/// By their names.
nlohmann::json describe_variables(const std::vector<Item>& items, const Objects& objects);
nlohmann::json describe(const events::SourceLine* line);
nlohmann::json describe(const LineStep& step, const Objects& objects);
nlohmann::json describe_thread(const Record& record, int lane);

}  // namespace kata::sim::trace
