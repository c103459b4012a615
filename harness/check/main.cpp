// Runs a lesson's cases, part by part, and reports each part's verdict.

#include <algorithm>
#include <cstdio>
#include <stdexcept>

#include "check/detail/backend.hpp"
#include "check/detail/events.hpp"
#include "check/detail/session.hpp"
#include "check/detail/steps.hpp"
#include "check/detail/test_cases.hpp"
#include "check/protocol.hpp"
#include "report/channel.hpp"

namespace kata::detail {
namespace {

bool contains(const std::vector<std::string>& names, const std::string& name) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

bool is_wanted(const PlannedCase& test, const Config& config) {
  const bool simulator = backend::is_simulator();
  if (test.stage == "benchmark") return config.benchmarks && !simulator;
  if (test.stage == "gpu") return config.cases && config.large_cases && !simulator;
  if (test.stage == "estimate") return config.cases && config.estimates && simulator;
  return config.cases && (test.stage.empty() || simulator);
}

void run_case(const PlannedCase& test, const Config& config) {
  Session& now = session();
  // Its inputs depend on the seed and its place in the file, not on what ran before.
  Random seeds(config.seed);
  seeds.skip(test.number);
  now.test = {.name = test.name, .stage = test.stage, .random = Random(seeds.next())};
  backend::set_instruction_budget(default_instruction_budget);
  backend::set_device_count(1);
  backend::set_memory_limit(SIZE_MAX);
  backend::set_schedule(0);

  const std::string trouble = run_test_case(test);
  if (now.part.stopped) return;
  if (!trouble.empty()) throw std::runtime_error("case \"" + test.name + "\": " + trouble);
  try {
    settle_run();
  } catch (const Stop&) {  // NOLINT(bugprone-empty-catch): the part's state says so.
  }
}

void run_part(const std::string& name, const std::vector<PlannedCase>& cases,
              const Config& config) {
  PartState& part = session().part;
  part = {.name = name, .errors_before = report::error_count(), .stopped = session().device_lost};
  for (const PlannedCase& test : cases)
    if (test.part == name && is_wanted(test, config) && !part.stopped) run_case(test, config);

  const auto verdict = [&](bool failed, bool tested) -> std::optional<bool> {
    if (failed) return false;
    return tested && !part.stopped ? std::optional(true) : std::nullopt;
  };
  events::end_part(verdict(part.wrong, true), verdict(!part.clean(), true),
                   verdict(part.over_budget, backend::is_simulator() && config.cases));
}

// Read as this library loads, before the student's static constructors can see or change it.
const Config given_config = read_config();

bool run_check(const Config& config) {
  session().keep_going = config.keep_going;
  session().host_seconds = config.host_seconds;
  const std::vector<PlannedCase> cases = list_test_cases();
  if (cases.empty()) throw std::runtime_error("no TEST_CASE was linked in");

  std::vector<std::string> parts;
  for (const PlannedCase& test : cases)
    if (!contains(parts, test.part)) parts.push_back(test.part);
  for (const std::string& name : config.parts)
    if (!contains(parts, name)) throw std::runtime_error("there is no part \"" + name + '"');

  events::plan(backend::is_simulator(), parts, cases);
  backend::start();
  for (const std::string& name : parts)
    if (config.parts.empty() || contains(config.parts, name)) run_part(name, cases, config);
  return report::error_count() == 0;
}

}  // namespace
}  // namespace kata::detail

int main() try {
  const bool passed = kata::detail::run_check(kata::detail::given_config);
  std::fflush(stdout);
  kata::detail::events::done(passed);
  return passed ? 0 : 1;
} catch (const std::exception& error) {
  kata::detail::events::error(error.what());
  return 2;
}
