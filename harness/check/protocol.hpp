/// @file
/// What the grader tells a check executable, and what it hears back.
///
/// The judge is the lesson's check (CMake target `check_NN_name`), proxies of the answer's
/// functions, and `kata_check_sim` or `kata_check_gpu`, which holds `main`. On a GPU the lesson's
/// `baseline.cu` joins them. `cuda_katas/judging/judge.py` links it, and judge/answer.hpp has its
/// command line.
///
/// ### Configuration
/// `KATA_CHECK_CONFIG` holds JSON text with the fields of Config, all optional.
///
/// ### Events
/// `cuda_katas/schema.py` lists them, and their fields. The check's findings are worded in
/// `messages/lesson.toml`. The exit status is 0 or 1 after `done`, and 2 after `error`.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace kata {

struct Config {
  std::uint64_t seed = 1;
  bool cases = true;        ///< Run the cases of this backend, and on the simulator the budgets.
  bool large_cases = true;  ///< Among them, those that only a GPU runs.
  bool estimates = true;    ///< And those that only feed an estimate of speed.
  bool benchmarks = true;   ///< On a GPU, run the benchmarks.
  /// Among them, those that earn no points.
  bool ungraded_benchmarks = true;
  /// For scoring: go on after a simulator finding, measure the budget of a wrong output too, and
  /// last of all run the cases that a failure left out.
  bool keep_going = false;
  std::string only;           ///< "case": only the runs with this in their names.
  bool marks_output = false;  ///< Before each run, print its name between `\x1e` and `\x1f`.
  bool traces = false;        ///< Let the simulator trace a run.
  std::string element;        ///< That the trace is about, if any: "c[3][5]".
  int seconds =
      0;  ///< The limit on processor time, within which large cases must keep. 0 for none.
  /// How long the answer's own host code may run in one call of an ordinary, and so small, case.
  /// 0 sets no limit. See judge/answer.hpp.
  int host_seconds = 0;
  std::vector<std::string> parts;  ///< Run only these. Empty means all.
};

/// Throws if the variable is not valid JSON.
Config read_config();

}  // namespace kata
