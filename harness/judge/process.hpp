/// @file
/// The runner as the system sees it: a child that is started, paused, measured and ended.
#pragma once

#include <sys/types.h>

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace kata::judge {

class Process {
 public:
  /// It is given the window, a pipe for its output, and none of the harness's variables.
  explicit Process(const std::vector<std::string>& command);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  /// Returns once none of its threads runs.
  void pause() const;
  void send(int signal) const;
  /// Two processes that take turns on one core are several microseconds slower at each.
  void keep_off_this_core() const;
  /// As waitpid gives it, once it has ended.
  std::optional<int> status();

  /// Prints what it has printed since the last call, in its place among the kernels' output.
  void relay_output() const;

  struct Usage {
    double own_seconds = 0;  ///< Of processor time, outside the system.
    std::size_t memory_bytes = 0;
    int threads = 0;
  };
  [[nodiscard]] Usage usage() const;

 private:
  pid_t id_ = 0;
  int output_ = -1;
  std::optional<int> status_;
};

/// Ends this process in the same way, so that the grader sees what became of the answer.
[[noreturn]] void end_with(int status);

}  // namespace kata::judge
