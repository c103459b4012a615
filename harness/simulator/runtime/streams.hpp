/// @file
/// Streams, and the order that they give to work. Work runs as soon as it is enqueued.
#pragma once

#include <vector>

#include "simulator/runtime/clocks.hpp"
#include "simulator/runtime/handles.hpp"
#include "simulator/runtime/hints.hpp"
#include "simulator/runtime/work.hpp"

namespace kata::sim::runtime {

struct Capture;
struct Node;

struct Stream : Handle {
  static constexpr const char* noun = "stream";

  int device = 0;
  unsigned flags = cudaStreamDefault;
  std::size_t id = 0, lane = 0;
  bool legacy = false;
  Hints hints;
  Clock clock;                   ///< What its next operation comes after.
  events::HostStack empty_wait;  ///< As in Operation.
  Capture* capture = nullptr;
  std::vector<Node*> capture_tail;  ///< What its next captured node depends on.

  /// Whether it takes turns with the legacy default stream.
  [[nodiscard]] bool blocking() const { return (flags & cudaStreamNonBlocking) == 0; }
};

Stream& create_stream(unsigned flags, int priority);

/// The stream behind a handle, which may be null, cudaStreamLegacy or cudaStreamPerThread.
Stream& stream_of(cudaStream_t handle);

/// The stream's clock, once the legacy default stream's rules have been applied to it.
Clock& take_turn(Stream& stream);

/// Runs the work as the stream's next operation, or captures it and returns null.
OperationPtr enqueue(Stream& stream, const Work& work);

/// Runs the work as `operation`.
void perform(const Work& work, const OperationPtr& operation);

void synchronize(Stream& stream);
void synchronize_device(int ordinal);

}  // namespace kata::sim::runtime
