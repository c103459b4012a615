/// @file
/// What the grader tells a check executable, and what it hears back.
///
/// An executable is the student's object, the lesson's check object (CMake target `check_NN_name`)
/// and shared libraries, the first of which holds `main`:
/// - simulator: `-lkata_check_sim -lkata_sim -lkata_events`;
/// - GPU: `-lkata_check_gpu -lkata_events`, the shared cudart and cuBLAS, and the lesson's
///   `baseline.cu` if it has one, compiled as the student's file is.
///
/// ### Configuration
/// `KATA_CHECK_CONFIG` holds JSON text with the fields of Config, all optional.
///
/// ### Events
/// They go through events/channel.hpp. `part` is a `TEST_SUITE`'s name, or "" without one.
/// - `plan` {backend: "sim" | "gpu", parts: [name], benchmarks: [{name, part}]}, first.
/// - `device` {name, capability: "9.0", sms, driver, toolkit, peak_gflops, peak_gbs,
///   peak_source: "attributes" | "measured"}, on a GPU.
/// - `case` {name, part, hidden, stage: "case" | "budget" | "estimate" | "benchmark"}, before each
///   call of the student's function. What follows belongs to it, until the next.
/// - With `keep_going`, `planned_case` {number, name, part, has_budget, hidden} for each
///   `TEST_CASE` that is to run, and `end_case` {number, finished, correct} after it.
/// - `finding`, of kind `wrong-result`, `over-budget` or `not-allowed`, or on a GPU `api-misuse`
///   or `out-of-bounds`, worded in `messages/lesson.toml`. Many have no location.
/// - `error_map` {array, rows, cols, cell_rows, cell_cols, cells: [text]}, after a wrong result.
///   At most 32 lines of 64 cells, each standing for cell_rows x cell_cols elements: `.` right,
///   `x` wrong, `?` never written, a space not compared. A vector is folded into lines.
/// - `budget` {what, part, measured, limit, bound: "at most" | "at least", met, attempted}.
/// - `estimate` {name, flops, bytes, cards}: see simulator/model/estimate_event.hpp.
/// - `benchmark` {name, part, ms, spread, samples, gflops, gbs, flops, bytes,
///   ceiling: "compute" | "memory" | "link", percent_of_ceiling, percent_of_peak_flops,
///   percent_of_peak_bandwidth, baseline, baseline_ms, baseline_spread, ratio, bar, goal, bar_ms,
///   goal_ms, met, clock_mhz, throttled, noisy, other_stream}, only once its output is verified.
///   What does not apply is null: so is `met` with no bar, or with a time bar on another card.
///   A spread is the interquartile range over the median. A missed bar is not a finding.
/// - `picture` {title, type: "image", rows, cols, pixels: [number]}, or {title, type: "arrows",
///   arrows: [[x, y, dx, dy]]}, or {title, type: "points", points: [[x, y, label]], marks: [...]}.
///   A number that is not finite is null.
/// - `part` {name, correct, clean, budget}, after each part: true, false, or null where the check
///   stopped before it could tell. `not-allowed` makes `correct` false. On a GPU `budget` is null.
/// - `error` {message}: the check itself, or the machine, is at fault. Exit status 2.
/// - `done` {passed}, last. A run without it crashed, exited or was stopped. Exit status 0 or 1.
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
  /// How long the answer's own host code may run in one call of an ordinary, and so small, case.
  /// 0 sets no limit. See detail/host_watch.hpp.
  int host_seconds = 0;
  std::vector<std::string> parts;  ///< Run only these. Empty means all.
};

/// Throws if the variable is not valid JSON.
Config read_config();

}  // namespace kata
