// Says where the program was when a fatal signal, or its time limit, ended it: a finding of kind
// "signal", which the grader joins with the exit status. A handler that the program installs wins.

#include <dlfcn.h>
#include <execinfo.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <string_view>

#include "events/channel.hpp"
#include "events/fatal_signals.hpp"

namespace kata::events {
namespace {

/// Whether the innermost frame, apart from ours and the system libraries', is the simulator's.
bool is_inside_simulator() {
  std::array<void*, 32> frames{};
  const int depth = backtrace(frames.data(), frames.size());
  for (int i = 0; i < depth; ++i) {
    Dl_info info{};
    if (dladdr(frames[i], &info) == 0) continue;
    const std::string_view file = info.dli_fname;
    if (file.ends_with("/libkata_sim.so")) return true;
    if (file.find(".so") == std::string_view::npos) return false;
  }
  return false;
}

void report_place() {
  alarm(1);
  emit(Finding{.kind = "signal",
               .severity = Severity::warning,
               .locations = {{.role = "signal", .host = capture_host_stack()}},
               .facts = {{"inside_simulator", std::int64_t{is_inside_simulator()}}}});
}

/// For where no copy of the process can be made: the alarm then ends it by `signal`.
void forward_alarm_to(int signal) {
  static volatile std::sig_atomic_t fatal_signal;
  fatal_signal = signal;
  std::signal(SIGALRM, [](int) {
    sigset_t none;
    sigemptyset(&none);
    pthread_sigmask(SIG_SETMASK, &none, nullptr);
    raise(fatal_signal);
  });
}

void on_fatal_signal(int signal) {
  // Reporting allocates, and the heap may be locked or broken. So a copy of the process tries it,
  // made without fork()'s own locking, and this one ends by the same signal whatever happens.
  const auto copy = static_cast<pid_t>(syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0));
  if (copy < 0) forward_alarm_to(signal);  // The sandbox allows one process.
  if (copy <= 0) report_place();
  if (copy == 0) _exit(0);
  if (copy > 0) waitpid(copy, nullptr, 0);
  raise(signal);
}

[[gnu::constructor]] void install_handlers() { handle_fatal_signals(on_fatal_signal); }

}  // namespace
}  // namespace kata::events
