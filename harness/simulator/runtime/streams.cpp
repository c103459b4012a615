#include "simulator/runtime/streams.hpp"

#include <array>
#include <utility>

#include "simulator/runtime/capacity.hpp"
#include "simulator/runtime/capture.hpp"
#include "simulator/runtime/devices.hpp"
#include "simulator/runtime/host_functions.hpp"
#include "simulator/runtime/in_flight.hpp"
#include "simulator/runtime/stall.hpp"

namespace kata::sim::runtime {
namespace {

using StreamByDevice = std::array<Stream*, max_devices>;

struct Streams {
  std::vector<Stream*> active;  ///< Live, or destroyed with work that the host has not waited for.
  StreamByDevice legacy{};
  std::size_t created = 0;
};

Stream& default_stream(StreamByDevice& streams, bool legacy) {
  Stream*& stream = streams[this_thread().device];
  if (stream == nullptr) {
    stream = &create_stream(cudaStreamDefault, 0);
    stream->created_at.clear();
    stream->legacy = legacy;
  }
  return *stream;
}

void forget_finished_streams() {
  std::erase_if(global<Streams>().active, [](const Stream* stream) {
    const bool finished = stream->destroyed && host_has_waited_for(stream->clock);
    if (finished) return_lane(stream->lane);
    return finished;
  });
}

}  // namespace

Stream& create_stream(unsigned flags, int priority) {
  forget_finished_streams();
  Stream& stream = create<Stream>();
  stream.device = this_thread().device;
  stream.flags = flags;
  stream.hints.set(cudaLaunchAttributePriority, {.priority = priority});
  stream.id = ++global<Streams>().created;
  stream.lane = claim_lane();
  global<Streams>().active.push_back(&stream);
  return stream;
}

Stream& stream_of(cudaStream_t handle) {
  thread_local StreamByDevice per_thread{};
  if (handle == nullptr)
    handle = this_thread().per_thread_default ? cudaStreamPerThread : cudaStreamLegacy;
  if (handle == cudaStreamLegacy) return default_stream(global<Streams>().legacy, true);
  if (handle == cudaStreamPerThread) return default_stream(per_thread, false);
  return resolve<Stream>(handle);
}

Clock& take_turn(Stream& stream) {
  require_healthy_device();
  if (stream.legacy) {
    for (const Stream* other : global<Streams>().active) {
      if (other->device != stream.device || !other->blocking()) continue;
      if (other->capture != nullptr)
        break_capture(*other->capture, "capture-default-stream", cudaErrorStreamCaptureImplicit);
      join(stream.clock, other->clock);
    }
  } else if (const Stream* legacy = global<Streams>().legacy[stream.device]) {
    if (stream.blocking()) join(stream.clock, legacy->clock);
  }
  return stream.clock;
}

OperationPtr enqueue(Stream& stream, const Work& work) {
  if (stream.capture != nullptr) {
    capture_work(stream, work);
    return nullptr;
  }
  OperationPtr operation =
      next_operation(work.name, stream.lane, take_turn(stream), stream.empty_wait);
  stream.clock = operation->after;
  perform(work, operation);
  return operation;
}

void perform(const Work& work, const OperationPtr& operation) {
  if (!work.run || waits_behind_stall(*operation)) return;
  call_host_functions_before(operation->after);
  const RegisteredMemoryAccess access;
  work.run(operation);
}

void synchronize(Stream& stream) {
  if (stream.capture != nullptr)
    break_capture(*stream.capture, "capture-forbidden", cudaErrorStreamCaptureUnsupported);
  host_waits_for(take_turn(stream));
}

void synchronize_device(int ordinal) {
  Clock everything;
  for (const Stream* stream : global<Streams>().active) {
    if (stream->device != ordinal) continue;
    join(everything, stream->clock);
  }
  host_waits_for(everything);
}

}  // namespace kata::sim::runtime
