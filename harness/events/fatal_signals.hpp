/// @file
/// The signals that end a program by its own fault, or at its time limit.
#pragma once

#include <array>
#include <csignal>

namespace kata::events {

/// `handler` is called once, and should raise the signal again.
inline void handle_fatal_signals(void (*handler)(int)) {
  // A stack of their own, since the program's may be the very thing that overflowed.
  static std::array<char, 1 << 20> spare_stack;
  const stack_t stack{.ss_sp = spare_stack.data(), .ss_size = spare_stack.size()};
  struct sigaction action = {};
  sigaltstack(&stack, nullptr);
  action.sa_handler = handler;
  action.sa_flags = SA_ONSTACK | SA_RESETHAND;
  for (const int signal : {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGXCPU, SIGVTALRM})
    sigaction(signal, &action, nullptr);
}

}  // namespace kata::events
