#include "simulator/runtime/faults.hpp"

#include <dlfcn.h>
#include <link.h>
#include <ucontext.h>

#include <csignal>

// These handlers lock and allocate. That is safe here because the signals are synchronous: they
// come from the program's own loads and stores, never from the middle of ours.

namespace kata::sim::runtime {
namespace {

#if defined(__x86_64__)
constexpr greg_t write_fault = 0x2, trap_flag = 0x100;

void* program_counter(const mcontext_t& cpu) { return reinterpret_cast<void*>(cpu.gregs[REG_RIP]); }
bool is_write(const mcontext_t& cpu) { return (cpu.gregs[REG_ERR] & write_fault) != 0; }
void trap_after_next_instruction(mcontext_t& cpu, bool trap) {
  cpu.gregs[REG_EFL] = (cpu.gregs[REG_EFL] & ~trap_flag) | (trap ? trap_flag : 0);
}
#else
// AArch64 has no single step for a process itself, so there an opened page stays open.
void* program_counter(const mcontext_t& cpu) { return reinterpret_cast<void*>(cpu.pc); }
bool is_write(const mcontext_t& cpu) {
  constexpr std::uint64_t write_not_read = 1 << 6;
  // The fault's syndrome is one of a list of records, which ends with an empty one.
  for (const unsigned char* at = cpu.__reserved;;) {
    const auto* record = reinterpret_cast<const esr_context*>(at);
    if (record->head.size == 0) return false;
    if (record->head.magic == ESR_MAGIC) return (record->esr & write_not_read) != 0;
    at += record->head.size;
  }
}
void trap_after_next_instruction(mcontext_t&, bool) {}
#endif

thread_local bool is_stepping = false;

struct sigaction earlier_fault_action, earlier_trap_action;

bool in_executable(void* code) {
  Dl_info symbol;
  void* object = nullptr;
  return dladdr1(code, &symbol, &object, RTLD_DL_LINKMAP) != 0 &&
         static_cast<link_map*>(object)->l_prev == nullptr;
}

events::HostStack faulting_stack(const mcontext_t& cpu) {
  events::HostStack stack = events::capture_host_stack();
  // The innermost frame is the instruction itself, and not the one after a call.
  if (!stack.empty() && in_executable(program_counter(cpu))) ++stack.front();
  return stack;
}

/// Returns whether the instruction may be tried again.
bool may_retry(void* address, mcontext_t& cpu) {
  const HostFault fault{reinterpret_cast<std::uint64_t>(address), is_write(cpu),
                        in_executable(program_counter(cpu))};
  const AfterFault next = explain_fault(fault, faulting_stack(cpu));
  if (next == AfterFault::step) trap_after_next_instruction(cpu, is_stepping = true);
  return next != AfterFault::crash;
}

/// Gives the signal to whoever had it before us, once.
void pass_on(int signal, struct sigaction& earlier) {
  sigaction(signal, &earlier, nullptr);
  earlier = {};
}

void on_fault(int signal, siginfo_t* info, void* context) {
  const bool sent = info->si_code <= 0;
  if (!sent && may_retry(info->si_addr, static_cast<ucontext_t*>(context)->uc_mcontext)) return;
  pass_on(signal, earlier_fault_action);
  if (sent) raise(signal);  // A real fault happens again by itself.
}

void on_trap(int signal, siginfo_t*, void* context) {
  if (!is_stepping) {
    pass_on(signal, earlier_trap_action);
    raise(signal);
    return;
  }
  close_stepped_pages();
  is_stepping = false;
  trap_after_next_instruction(static_cast<ucontext_t*>(context)->uc_mcontext, false);
}

void install(int signal, void (*handler)(int, siginfo_t*, void*), struct sigaction& earlier) {
  struct sigaction action = {}, replaced = {};
  action.sa_sigaction = handler;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  sigaction(signal, &action, &replaced);
  if (replaced.sa_sigaction != handler) earlier = replaced;
}

}  // namespace

void watch_host_faults() {
  install(SIGSEGV, on_fault, earlier_fault_action);
  install(SIGTRAP, on_trap, earlier_trap_action);
}

}  // namespace kata::sim::runtime
