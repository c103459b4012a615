/// @file
/// Which cases run when one is asked for by name.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "check/detail/announce.hpp"
#include "check/problem.hpp"

namespace kata::detail {

/// Thrown in place of a kata::Problem's run that was not asked for.
struct Skipped {};

/// Leaves the `TEST_CASE`s that may hold a run with this in its name. Empty text leaves all.
void select_cases(const std::string& text, std::vector<PlannedCase>& cases);

/// Whether the running case's run of this label is wanted.
bool is_selected(const std::string& label);
/// Whether all of the running case is wanted.
bool is_wholly_selected();
/// The sizes that were named, if the contract allows them and no run has had them yet.
std::optional<SizeList> selected_sizes(const Contract& contract);

/// Before each run.
void note_run(const std::string& label);
/// Says so if nothing that was asked for has run.
void end_selection();

}  // namespace kata::detail
