#include "judge/runner.hpp"

#include <pthread.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <map>
#include <utility>

#include "events/channel.hpp"
#include "events/executable.hpp"
#include "judge/answer.hpp"
#include "judge/device.hpp"
#include "judge/forward.hpp"
#include "judge/process.hpp"
#include "judge/stand_in.hpp"
#include "judge/symbols.hpp"
#include "judge/window.hpp"
#include "runner/wire/mailbox.hpp"

namespace kata::judge {
namespace {

using wire::Message;
using wire::Order;
using wire::Request;

constexpr std::size_t bulk_bytes = 4 << 20;  // The most that one order copies.
/// With what a trial's judge may hold, this stays below the grader's limit for the two.
constexpr std::size_t trial_memory_bytes = 512 << 20;

/// What the runner may ask before it replies. The runtime cannot be entered in the middle of a
/// copy.
enum class Admitted : std::uint8_t { faults, cuda_calls, everything };

Setup given_setup;
int host_seconds = 0;
bool is_forked = false;
events::HostStack runner_frames;
int open_turns = 0, open_requests = 0;

/// Lasts for one request of the runner's.
class Serving {
 public:
  explicit Serving(events::HostStack frames)
      : outer_(std::exchange(runner_frames, std::move(frames))) {
    ++open_requests;
  }
  Serving(const Serving&) = delete;
  Serving& operator=(const Serving&) = delete;
  ~Serving() {
    runner_frames = std::move(outer_);
    --open_requests;
  }

 private:
  events::HostStack outer_;
};

class Runner {
 public:
  Process process{given_setup.runner};

  /// Gives an order, and returns the reply.
  Message order(const Message& order, Admitted admitted) {
    send(order);
    return await_reply(admitted);
  }

  Message await_reply(Admitted admitted) {
    for (;;) {
      Message heard = line_.receive();
      if (!device::is_gpu()) process.relay_output();
      const auto request = heard.take<Request>();
      if (request == Request::reply) return heard;
      Message outcome;
      serve(request, heard, admitted, outcome.put(Order::resume));
      send(outcome);
    }
  }

  void write(std::uint64_t to, std::string_view bytes) {
    window::put_protections(unsent_);
    unsent_.put(Order::write).put(to).put_text(bytes);
    if (unsent_.bytes.size() >= bulk_bytes) read_runner({});
  }

  void begin_call() { seconds_before_.reset(); }

  /// A signal that we sent may have struck in the middle of a message.
  [[nodiscard]] bool was_interrupted() const { return interrupted_; }

 private:
  void send(const Message& order) {
    window::put_protections(unsent_);
    unsent_.bytes += order.bytes;
    line_.send(unsent_);
    unsent_.bytes.clear();
  }

  void serve(Request request, Message& details, Admitted admitted, Message& outcome) {
    const bool is_fault = request == Request::fault || request == Request::stepped;
    const bool is_call = request == Request::api || request == Request::lacking;
    if (!is_fault && admitted < (is_call ? Admitted::cuda_calls : Admitted::everything))
      throw wire::Garbled();
    const auto thread = details.take<std::uint64_t>();
    const Serving serving(details.take_list<std::uint64_t>());
    if (request == Request::thread_ended)
      stand_ins_.erase(thread);
    else if (thread != 0 && admitted == Admitted::everything)
      stand_ins_[thread].run([&] { carry_out(request, details, outcome); });
    else
      carry_out(request, details, outcome);
  }

  static void carry_out(Request request, Message& details, Message& outcome) {
    switch (request) {
      case Request::api:
        return forward_call(details, outcome);
      case Request::lacking:
        device::lack(details.take_text());
      case Request::fault:
        outcome.put(device::explain_fault(details.take<sim::runtime::HostFault>(), runner_frames));
        return;
      case Request::stepped:
        return device::close_stepped_pages();
      default:
        return serve_generated_code(request, details, outcome);
    }
  }

  void watch() {
    const std::optional<int> status = process.status();
    process.relay_output();
    if (status) follow_to_its_end(*status);
    if (host_seconds == 0 && !is_forked) return;
    const Process::Usage usage = process.usage();
    if (is_forked && usage.memory_bytes > trial_memory_bytes) raise(SIGKILL);
    if (!seconds_before_) seconds_before_ = usage.own_seconds;
    const bool slow = host_seconds > 0 && usage.own_seconds - *seconds_before_ >= host_seconds;
    if (slow && !std::exchange(interrupted_, true)) process.send(SIGVTALRM);
  }

  [[noreturn]] static void follow_to_its_end(int status) {
    if (wire::mailbox().started == 0) throw NotStarted();
    const wire::LastWords words = wire::mailbox().last_words;
    const std::size_t depth = std::min<std::size_t>(words.depth, words.frames.size());
    events::emit({.kind = "signal",
                  .severity = events::Severity::warning,
                  .locations = {{.role = "signal",
                                 .host = {words.frames.begin(), words.frames.begin() + depth}}},
                  .facts = {{"inside_simulator", std::int64_t{0}}}});
    end_with(status);
  }

  struct NotStarted : std::runtime_error {
    NotStarted() : std::runtime_error("the answer's process did not start") {}
  };

  wire::Line line_{wire::judge_side, device::is_gpu(), [this] { watch(); }};
  Message unsent_;
  std::map<std::uint64_t, StandIn> stand_ins_;
  std::optional<double> seconds_before_;
  bool interrupted_ = false;
};

/// Never destroyed: the runner dies with the judge.
Runner* runner = nullptr;

/// An exception leaves the two out of step, so this runner is of no more use.
template <class Talk>
Message in_step(const Talk& talk) {
  try {
    return talk();
  } catch (const wire::Garbled&) {
    if (runner->was_interrupted()) end_with(W_EXITCODE(0, SIGVTALRM));
    events::stop({.kind = "crash", .variant = "garbled"});
  } catch (...) {
    delete std::exchange(runner, nullptr);
    throw;
  }
}

Message wake_runner() {
  if (runner == nullptr) {
    device::forget_runner();
    window::begin_again();
    wire::mailbox().on_gpu = device::is_gpu() ? 1 : 0;
    runner = new Runner();
    return runner->await_reply(Admitted::everything);
  }
  runner->begin_call();
  if (device::is_gpu()) runner->process.keep_off_this_core();
  runner->process.send(SIGCONT);
  // No clock should run while it wakes.
  return device::is_gpu() ? read_runner({}) : Message();
}

}  // namespace

const Setup& setup() { return given_setup; }

void read_setup(int argc, char** argv) {
  char** const end = argv + argc;
  char** const divide = std::find(argv, end, std::string_view("--"));
  if (divide == end) throw std::invalid_argument("usage: JUDGE [--cublas] [--graded] -- RUNNER...");
  const auto has = [&](std::string_view flag) { return std::find(argv, divide, flag) != divide; };
  given_setup = {has("--cublas"), has("--graded"), {divide + 1, end}};
  events::speak_for_runner(runner_frames);
  device::start();
  pthread_atfork(nullptr, nullptr, [] {
    is_forked = true;
    runner = nullptr;
  });
}

Turn::Turn() {
  if (open_turns == 0 && !given_setup.runner.empty()) in_step(wake_runner);
  ++open_turns;
}

Turn::~Turn() {
  if (--open_turns > 0 || runner == nullptr) return;
  runner->process.pause();
  runner->process.relay_output();
}

void limit_host_seconds(int seconds) { host_seconds = seconds; }

Message call_runner(const Message& function_and_arguments) {
  if (runner == nullptr) in_step(wake_runner);
  runner->begin_call();
  Message order;
  order.put(Order::call).bytes += function_and_arguments.bytes;
  auto ending = wire::Ending::returned;
  Message reply = in_step([&] {
    Message heard = runner->order(order, Admitted::everything);
    ending = heard.take<wire::Ending>();
    return heard;
  });
  if (ending == wire::Ending::returned) return reply;
  if (ending == wire::Ending::out_of_memory && is_forked) raise(SIGKILL);
  struct Unknown {};
  if (ending == wire::Ending::threw_unknown) throw Unknown{};
  throw std::runtime_error(reply.take_text());
}

bool is_serving() { return open_requests > 0; }

Message read_runner(const std::vector<wire::Range>& ranges) {
  return runner->order(Message().put(Order::read).put_list(ranges), Admitted::faults);
}

void read_runner(void* to, std::uint64_t from, std::size_t bytes) {
  for (std::size_t done = 0; done < bytes; done += bulk_bytes) {
    const std::size_t count = std::min(bulk_bytes, bytes - done);
    read_runner({{from + done, count}}).take_bytes(static_cast<char*>(to) + done, count);
  }
}

void write_runner(std::uint64_t to, const void* from, std::size_t bytes) {
  const std::string_view all(static_cast<const char*>(from), bytes);
  for (std::size_t done = 0; done < bytes; done += bulk_bytes)
    runner->write(to + done, all.substr(done, bulk_bytes));
}

sim::runtime::Fit measure_in_runner(const wire::Range& range) {
  return runner->order(Message().put(Order::measure).put(range), Admitted::faults)
      .take<sim::runtime::Fit>();
}

void call_back_runner(const wire::Callback& callback) {
  runner->order(Message().put(Order::call_back).put(callback), Admitted::cuda_calls);
}

int runner_threads() { return runner->process.usage().threads; }

void stop_at_call(const char* kind, const char* variant, const char* fact,
                  const std::string& value) {
  events::stop({.kind = kind,
                .variant = variant,
                .locations = {{.role = "call", .host = runner_frames}},
                .facts = {{fact, value}}});
}

}  // namespace kata::judge
