#include "check/detail/host_watch.hpp"

#include <sys/time.h>
#include <ucontext.h>

#include <atomic>
#include <csignal>

#include "events/executable.hpp"

namespace kata::detail {
namespace {

constexpr long samples_a_second = 20;
std::atomic<long> samples_left;
events::Image watched_code;

std::uint64_t program_counter(const ucontext_t& context) {
#ifdef __aarch64__
  return context.uc_mcontext.pc;
#else
  return context.uc_mcontext.gregs[REG_RIP];
#endif
}

void take_sample(int, siginfo_t*, void* context) {
  const bool is_own = watched_code.contains(program_counter(*static_cast<ucontext_t*>(context)));
  if (is_own && --samples_left == 0) raise(SIGVTALRM);
}

void sample_every(suseconds_t microseconds) {
  const timeval period{.tv_sec = 0, .tv_usec = microseconds};
  const itimerval timer{.it_interval = period, .it_value = period};
  setitimer(ITIMER_PROF, &timer, nullptr);
}

}  // namespace

HostWatch::HostWatch(int seconds) : active_(seconds > 0) {
  if (!active_) return;
  watched_code = events::executable_image();
  samples_left = seconds * samples_a_second;
  struct sigaction action = {};
  action.sa_sigaction = take_sample;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  sigaction(SIGPROF, &action, nullptr);
  sample_every(1'000'000 / samples_a_second);
}

HostWatch::~HostWatch() {
  if (active_) sample_every(0);
}

}  // namespace kata::detail
