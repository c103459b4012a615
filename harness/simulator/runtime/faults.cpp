#include "simulator/runtime/faults.hpp"

#include <dlfcn.h>
#include <link.h>
#include <ucontext.h>

#include <array>
#include <csignal>

#include "simulator/runtime/devices.hpp"
#include "simulator/runtime/host_pages.hpp"
#include "simulator/runtime/in_flight.hpp"
#include "simulator/runtime/mistake.hpp"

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

/// Each step costs two signals. Once they are spent, a page that the host may partly use is left
/// open.
int steps_left = 50'000;

/// Where this thread's current instruction had pages opened: at most a source and a destination.
thread_local std::array<const Region*, 2> stepping{};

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

/// Ends the process with the finding for an access that no device work can explain.
[[noreturn]] void stop_at(const Region& region, std::uint64_t address, const mcontext_t& cpu) {
  // free() begins by reading the size that malloc() keeps just before a block.
  if (address == region.address - sizeof(std::size_t) && !in_executable(program_counter(cpu))) {
    misuse("host-free")
        .with("right_call", region.kind == Region::Kind::pinned ? "cudaFreeHost" : "cudaFree")
        .about(region)
        .stop();
  }
  Mistake mistake = !region.is_host_visible() ? Mistake("device-pointer", "host-access")
                    : region.freed            ? Mistake("use-after-free", "host-access")
                                              : Mistake("out-of-bounds", "host-access");
  mistake.with("action", is_write(cpu) ? "writes" : "reads")
      .with("offset", address - region.address)
      .about(region)
      .stop();
}

/// Returns whether the instruction may be tried again.
bool explain_fault(std::uint64_t address, mcontext_t& cpu) {
  const Call call("the host", faulting_stack(cpu));
  const Region* region = simulator().memory().find(address);
  if (region == nullptr) return false;
  const bool live = region->is_host_visible() && !region->freed;
  if (is_registered(*region)) {
    const bool ours = page_floor(address) >= region->address &&
                      address < page_floor(region->address + region->size);
    if (!live || !ours) return false;
  } else if (!live || address - region->address >= page_ceiling(region->size)) {
    stop_at(*region, address, cpu);
  }
  if (admit_host_access(*region, address, is_write(cpu)) && steps_left > 0) {
    --steps_left;
    stepping[stepping[0] != nullptr && stepping[0] != region] = region;
    trap_after_next_instruction(cpu, true);
  }
  return true;
}

/// Gives the signal to whoever had it before us, once.
void pass_on(int signal, struct sigaction& earlier) {
  sigaction(signal, &earlier, nullptr);
  earlier = {};
}

void on_fault(int signal, siginfo_t* info, void* context) {
  const bool sent = info->si_code <= 0;
  if (!sent && explain_fault(reinterpret_cast<std::uint64_t>(info->si_addr),
                             static_cast<ucontext_t*>(context)->uc_mcontext))
    return;
  pass_on(signal, earlier_fault_action);
  if (sent) raise(signal);  // A real fault happens again by itself.
}

void on_trap(int signal, siginfo_t*, void* context) {
  if (stepping[0] == nullptr) {
    pass_on(signal, earlier_trap_action);
    raise(signal);
    return;
  }
  const Call call("the host");
  for (const Region* region : stepping)
    if (region != nullptr) close_pages(*region);
  stepping = {};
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
