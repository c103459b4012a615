// The judge explains a fault on CUDA memory, and is told where any other signal struck.

#include <csignal>

#include "events/executable.hpp"
#include "events/fatal_signals.hpp"
#include "runner/judge_link.hpp"
#include "runner/wire/mailbox.hpp"
#include "simulator/runtime/faults.hpp"

namespace kata {

sim::runtime::AfterFault sim::runtime::explain_fault(const HostFault& fault,
                                                     const events::HostStack& where) {
  return runner::ask(wire::Request::fault, wire::Message().put(fault), where).take<AfterFault>();
}

void sim::runtime::close_stepped_pages() { runner::ask(wire::Request::stepped, {}, {}); }

namespace {

/// It allocates nothing, since the heap may be locked or broken.
void leave_last_words(int signal) {
  wire::LastWords& words = wire::mailbox().last_words;
  words.depth = events::capture_host_stack(words.frames);
  raise(signal);
}

[[gnu::constructor]] void handle_signals() {
  wire::LastWords rehearsal{};
  events::capture_host_stack(rehearsal.frames);  // The first time, it loads a library.
  events::handle_fatal_signals(leave_last_words);
  sim::runtime::watch_host_faults();
}

}  // namespace
}  // namespace kata
