#include "check/detail/selection.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>

#include "check/detail/session.hpp"
#include "events/channel.hpp"
#include "events/schema.hpp"

namespace kata::detail {
namespace {

struct Selection {
  std::string text;
  std::vector<std::string> names;  ///< Of all the `TEST_CASE`s.
  bool has_run = false;
} selection;

/// "n = 1" is no part of "n = 10".
bool has_part(const std::string& whole, const std::string& part) {
  const auto is_digit = [](unsigned char c) { return std::isdigit(c) != 0; };
  for (std::size_t at = whole.find(part); at != std::string::npos; at = whole.find(part, at + 1))
    if (part.empty() || !is_digit(part.back()) || !is_digit(whole[at + part.size()])) return true;
  return false;
}

bool names_case(const std::string& name) {
  return has_part(name, selection.text) || selection.text.starts_with(name + ", ");
}

}  // namespace

void select_cases(const std::string& text, std::vector<PlannedCase>& cases) {
  selection.text = text;
  if (text.empty()) return;
  std::erase_if(cases, [](const PlannedCase& test) { return test.hidden; });
  for (const PlannedCase& test : cases) selection.names.push_back(test.name);
  const bool is_named = std::ranges::any_of(selection.names, names_case);
  // Otherwise it is in a run's label, which is known only once the case makes that run.
  std::erase_if(cases, [&](const PlannedCase& test) {
    return is_named ? !names_case(test.name) : !test.stage.empty();
  });
}

bool is_selected(const std::string& label) {
  const std::string name = session().test.name + (label.empty() ? "" : ", " + label);
  return has_part(name, selection.text) ||
         (!label.empty() && selection.text.starts_with(name + ", "));
}

bool is_wholly_selected() { return has_part(session().test.name, selection.text); }

std::optional<SizeList> selected_sizes(const Contract& contract) {
  SizeList sizes;
  const std::string text = ' ' + selection.text;
  for (const Dimension& dimension : contract.dimensions) {
    const std::string lead = ' ' + std::string(dimension.name) + " = ";
    const std::size_t at = text.find(lead);
    int size = -1;
    if (at != std::string::npos) std::from_chars(&text[at + lead.size()], &text[text.size()], size);
    if (size < dimension.least || size > dimension.most || size % dimension.step != 0)
      return std::nullopt;
    sizes.push_back(size);
  }
  const bool is_new = !selection.has_run && is_selected(contract.label(sizes));
  return is_new && contract.allows(sizes) ? std::optional(sizes) : std::nullopt;
}

void note_run(const std::string& label) { selection.has_run |= is_selected(label); }

void end_selection() {
  if (!selection.text.empty() && !selection.has_run && events::error_count() == 0)
    emit(schema::NoSuchCase{selection.names});
}

}  // namespace kata::detail
