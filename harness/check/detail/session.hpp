/// @file
/// The state of the check that is running, and the ways in which a case ends early.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "check/detail/random.hpp"
#include "check/detail/speed.hpp"
#include "check/run.hpp"
#include "events/finding.hpp"
#include "simulator/control.hpp"
#include "simulator/model/extrapolate.hpp"

namespace kata::detail {

class Storage;

inline constexpr std::uint64_t default_instruction_budget = 50'000'000;

/// One call of the student's function.
struct RunState {
  std::string cuda_error;  ///< What cudaGetLastError said after it, if anything.
  bool counted_without_kernel = false;
  bool optimised = false;
  bool has_square = false, has_oblong = false;  ///< Among its matrices.
  bool verified = false;                        ///< Some expectation has held.
  std::optional<Speed> speed;
};

/// What a kata::Problem asks of the run in its body.
struct Task {
  enum class Mode { check, check_optimised, count, measure };

  Mode mode = Mode::check;
  bool exact = false;
  Benchmark benchmark;
  std::string label;
  sim::Work work;
  bool has_run = false;
  sim::Activity activity;  ///< What was counted.
};

struct CaseState {
  std::string name, stage;
  Random random;
  Allowed allowed;
  RunState run;
  std::optional<Task> task;
  bool hidden = false;      ///< Only grading runs it, and students may not see its sizes.
  bool wrong = false;       ///< Some output was.
  bool did_work = false;    ///< The counted run read its inputs and stored something.
  bool has_budget = false;  ///< Some budget has been reported.
};

struct PartState {
  std::string name;
  int errors_before = 0;   ///< Findings of error severity in earlier parts.
  int verdict_errors = 0;  ///< This part's that say nothing about cleanness.
  bool wrong = false, over_budget = false;
  bool stopped = false;  ///< Some case did not run to its end.
  bool put_off = false;  ///< The large cases were left out.
  bool square_passed = false, oblong_passed = false;

  bool clean() const;
};

struct Session {
  bool keep_going = false, marks_output = false;
  int seconds = 0, host_seconds = 0;
  bool device_lost = false;  ///< A GPU fault has made every later CUDA call fail.
  std::vector<Storage*> arrays;
  PartState part;
  CaseState test;
};

Session& session();

/// Thrown to end a case whose findings have been reported.
struct Stop {};

/// Reports a `wrong-result`, `not-allowed` or `over-budget` finding, and notes it in the part.
void report_verdict(const events::Finding& finding);

/// Reports a finding after which the output cannot count as correct, and ends the case.
[[noreturn]] void fail(const events::Finding& finding);

/// Reports a `wrong-result`, unless the case has one already. Returns whether it did.
bool report_wrong_output(events::Finding finding);

/// Ends the case, unless the answer is being scored and the case measures its budget.
void stop_unless_measuring();

/// Ends the case, and the part with it.
[[noreturn]] void stop();

}  // namespace kata::detail
