/// @file
/// What a check knows of the process in which the answer's host code runs.
#pragma once

#include <string>
#include <vector>

namespace kata::judge {

/// From the judge's command line: `[--cublas] [--graded] -- RUNNER...`.
struct Setup {
  bool cublas = false;  ///< The lesson lists it among its libraries.
  bool graded = false;
  std::vector<std::string> runner;  ///< Empty if the answer is part of the check, as in our tests.
};

const Setup& setup();
void read_setup(int argc, char** argv);

/// The answer's threads run only while one of these lives, so that it cannot work outside the time
/// that is measured, or touch an array that is being compared. The first one starts the runner.
///
/// A copy of the judge that fork() makes, to try a large case, starts a runner of its own. If that
/// one uses too much memory, both are killed.
class Turn {
 public:
  Turn();
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
  ~Turn();
};

/// The processor time that the answer's own host code may take in each call. Zero sets no limit.
void limit_host_seconds(int seconds);

}  // namespace kata::judge
