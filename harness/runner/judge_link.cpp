#include "runner/judge_link.hpp"

#include <cuda_runtime_api.h>
#include <malloc.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <mutex>

#include "runner/entry.hpp"
#include "runner/wire/mailbox.hpp"
#include "simulator/runtime/host_buffers.hpp"

namespace kata::runner {
namespace {

using wire::Message;
using wire::Order;

const Entry* lesson_entries = nullptr;
/// Held for a whole exchange, and by the main thread between two calls of the answer.
std::recursive_mutex speaking;

template <class T = void>
T* pointer_to(std::uint64_t address) {
  return reinterpret_cast<T*>(address);
}

wire::Line& open_line() {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  void* const window = pointer_to(wire::window_address);
  if (mmap(window, wire::window_bytes, PROT_NONE, MAP_SHARED, wire::window_descriptor, 0) !=
          window ||
      mprotect(window, sizeof(wire::Mailbox), PROT_READ | PROT_WRITE) != 0) {
    std::perror("mapping the judge's window");
    _exit(EXIT_FAILURE);
  }
  close(wire::window_descriptor);
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  if (wire::mailbox().on_gpu != 0) {
    // The judge's driver picks device addresses where this process would map large blocks.
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_ARENA_MAX, 1);
  }
  wire::mailbox().started = 1;
  return *new wire::Line(wire::runner_side, wire::mailbox().on_gpu != 0, [] {});
}

// Before the answer's static constructors, and never destroyed, since its destructors may call
// CUDA.
wire::Line& line = open_line();

void call_answer(Message& order, Message& reply) {
  Message results;
  auto ending = wire::Ending::returned;
  speaking.unlock();
  try {
    lesson_entries[order.take<int>()](order, results);
  } catch (const std::exception& error) {
    const bool lacked_memory = dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
    ending = lacked_memory ? wire::Ending::out_of_memory : wire::Ending::threw;
    results.put_text(error.what());
  } catch (...) {
    ending = wire::Ending::threw_unknown;
  }
  std::fflush(stdout);
  speaking.lock();
  reply.put(ending).bytes += results.bytes;
}

void call_back(const wire::Callback& callback) {
  void* const data = pointer_to(callback.data);
  if (callback.takes_stream == 0) return reinterpret_cast<cudaHostFn_t>(callback.function)(data);
  reinterpret_cast<cudaStreamCallback_t>(callback.function)(
      pointer_to<CUstream_st>(callback.stream), cudaSuccess, data);
}

/// Carries out the orders that need no reply, and returns the one after them.
Order next_order(Message& message) {
  for (;;) {
    const auto order = message.take<Order>();
    if (order == Order::write) {
      void* const to = message.take<void*>();
      message.take_bytes(to, message.take_count(1));
    } else if (order == Order::protect) {
      const auto [range, allowed] = message.take<wire::Protection>();
      mprotect(pointer_to(range.address), range.bytes, static_cast<int>(allowed));
    } else {
      return order;
    }
  }
}

Message converse(Message said) {
  const std::lock_guard lock(speaking);
  for (;;) {
    line.send(said);
    Message heard = line.receive();
    const Order order = next_order(heard);
    if (order == Order::resume) return heard;
    said.bytes.clear();
    said.put(wire::Request::reply);
    if (order == Order::call) call_answer(heard, said);
    if (order == Order::call_back) call_back(heard.take<wire::Callback>());
    if (order == Order::read) {
      for (const auto [address, bytes] : heard.take_list<wire::Range>())
        said.put_bytes(pointer_to(address), bytes);
    }
    if (order == Order::measure) {
      const auto [address, bytes] = heard.take<wire::Range>();
      said.put(sim::runtime::fit_in_host_buffer(address, bytes));
    }
  }
}

/// The judge gives each thread one of its own, which holds its current device and its last error.
std::uint64_t thread_number() {
  static std::atomic<std::uint64_t> threads = 0;
  thread_local const std::uint64_t number = syscall(SYS_gettid) == getpid() ? 0 : ++threads;
  if (number != 0) {
    thread_local const struct Farewell {
      ~Farewell() { ask(wire::Request::thread_ended, {}, {}); }
    } farewell;
  }
  return number;
}

}  // namespace

events::HostStack frames() {
  return wire::mailbox().on_gpu != 0 ? events::HostStack() : events::capture_host_stack();
}

Message ask(wire::Request request, const Message& details, const events::HostStack& where) {
  const int error = errno;
  Message said;
  said.put(request).put(thread_number()).put_list(where).bytes += details.bytes;
  Message outcome = converse(std::move(said));
  errno = error;
  return outcome;
}

void serve(const Entry* entries) {
  lesson_entries = entries;
  converse(Message().put(wire::Request::reply));
  _exit(EXIT_FAILURE);
}

}  // namespace kata::runner
