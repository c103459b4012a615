/// @file
/// What the judge and the runner say to each other. They take turns, and either may answer with a
/// question of its own, so that exchanges nest like calls.
#pragma once

#include <cstdint>

namespace kata::wire {

/// From the judge. A message is any number of the first two, and then one of the others.
enum class Order : std::uint8_t {
  write,      ///< An address, and text to store there.
  protect,    ///< A Protection.
  resume,     ///< The outcome of the runner's last request.
  call,       ///< A function of the lesson, by number, and its arguments. Reply: an Ending.
  call_back,  ///< A Callback.
  read,       ///< A list of Range. Reply: their bytes.
  measure,    ///< A Range. Reply: how it fits the buffer in which it starts.
};

/// From the runner. All but `reply` go on with the number of the thread that asks, which is 0 for
/// the main one, and a list of its frames.
enum class Request : std::uint8_t {
  reply,         ///< To the judge's last order. The first of all says that the runner is ready.
  api,           ///< A function of api.hpp, by number, and its arguments.
  lacking,       ///< The name of a CUDA function that is not among them.
  unconfigured,  ///< A kernel was called like a plain function.
  add_binary,    ///< A fatbin. Outcome: its number.
  add_symbol,    ///< A Symbol, and its name. Outcome: where a managed variable is.
  end_binary,    ///< Its number, once all its symbols are added.
  load_binary,   ///< Its number, before the host uses one of its managed variables.
  fault,         ///< A HostFault. Outcome: an AfterFault.
  stepped,       ///< The instruction that faulted is done.
  thread_ended,
};

/// `returned` goes on with the arguments that were references and the result, `threw` with text.
enum class Ending : std::uint8_t { returned, threw, out_of_memory, threw_unknown };

struct Range {
  std::uint64_t address = 0, bytes = 0;
};

struct Protection {
  Range range;
  std::int64_t allowed = 0;  ///< As for mprotect.
};

struct Callback {
  std::uint64_t function = 0, data = 0;
  std::uint64_t stream = 0;
  std::uint64_t takes_stream = 0;  ///< It is a cudaStreamCallback_t, and not a cudaHostFn_t.
};

struct Symbol {
  enum Kind : std::uint64_t { kernel, variable, managed };
  std::uint64_t kind = kernel, binary = 0;
  std::uint64_t address = 0;  ///< By which the answer names it.
  std::uint64_t bytes = 0;
  int external = 0, constant = 0;
};

}  // namespace kata::wire
