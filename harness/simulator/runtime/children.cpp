#include "simulator/runtime/children.hpp"

#include <algorithm>
#include <utility>

#include "simulator/runtime/mistake.hpp"

namespace kata::sim::runtime {
namespace {

// The handles that CUDA gives a meaning.
constexpr std::uint64_t legacy_stream = 1, per_thread_stream = 2, tail_stream = 3,
                        fire_and_forget_stream = 4;

struct Descendants {
  std::vector<Children::Child> waiting;  ///< The next comes last.
  std::uint64_t last_handle = 1 << 16;
};

std::uint64_t new_handle() { return ++global<Descendants>().last_handle; }

[[noreturn]] void refuse_handle(const char* noun) {
  misuse("foreign-handle").with("noun", noun).refuse(cudaErrorInvalidResourceHandle);
}

}  // namespace

std::uint64_t Children::create_stream() { return streams_.try_emplace(new_handle()).first->first; }

std::uint64_t Children::create_event() { return events_.try_emplace(new_handle()).first->first; }

void Children::destroy_stream(std::uint64_t handle) {
  if (streams_.erase(handle) == 0) refuse_handle("stream");
}

void Children::destroy_event(std::uint64_t handle) {
  if (events_.erase(handle) == 0) refuse_handle("event");
}

std::uint64_t Children::ordinary_stream(const DeviceCall& call, std::uint64_t handle) {
  if (handle == 0) handle = call.has_stream_per_thread ? per_thread_stream : legacy_stream;
  if (handle == tail_stream || handle == fire_and_forget_stream)
    misuse("event-in-special-stream").refuse(cudaErrorInvalidValue);
  if (handle > per_thread_stream) {
    if (!streams_.contains(handle)) refuse_handle("stream");
    return handle;
  }
  std::uint64_t& stream =
      default_streams_[{call.block, handle == per_thread_stream ? call.thread : UINT32_MAX}];
  if (stream == 0) stream = create_stream();
  return stream;
}

Children::Progress& Children::event_of(std::uint64_t handle) {
  if (!events_.contains(handle)) refuse_handle("event");
  return events_[handle];
}

void Children::record(const DeviceCall& call, std::uint64_t event, std::uint64_t stream) {
  const Progress& progress = streams_[ordinary_stream(call, stream)];
  event_of(event) = progress;
}

void Children::wait(const DeviceCall& call, std::uint64_t stream, std::uint64_t event) {
  Progress& progress = streams_[ordinary_stream(call, stream)];
  for (const auto& [other, count] : event_of(event))
    progress[other] = std::max(progress[other], count);
}

void Children::enqueue(DeviceCall& call, std::uint64_t stream, Work work) {
  Nesting nesting{.index = children_.size(), .is_tail = stream == tail_stream};
  nesting.frames = call.frames;
  if (stream != tail_stream && stream != fire_and_forget_stream) {
    nesting.stream = ordinary_stream(call, stream);
    nesting.after = streams_[nesting.stream];
    streams_[nesting.stream][nesting.stream] = nesting.index + 1;
  }
  call.enqueue(nesting.index);
  children_.push_back({std::move(work), std::move(nesting)});
}

std::vector<Children::Child> Children::take() {
  std::stable_partition(children_.begin(), children_.end(),
                        [](const Child& child) { return !child.nesting.is_tail; });
  return std::exchange(children_, {});
}

void run_children(const OperationPtr& parent, std::vector<Children::Child> children) {
  std::vector<Children::Child>& waiting = global<Descendants>().waiting;
  for (auto last = children.rbegin(); last != children.rend(); ++last) {
    Children::Child& child = *last;
    child.nesting.parent = parent->nesting ? parent->nesting->number : 0;
    waiting.push_back(std::move(child));
  }
  for (std::size_t number = 1; !parent->nesting && !waiting.empty(); ++number) {
    auto [work, nesting] = std::move(waiting.back());
    waiting.pop_back();
    nesting.number = number;
    Call call(work.call, parent->where);
    call.frames = nesting.frames;
    auto operation = std::make_shared<Operation>(*parent);
    operation->name = work.name;
    operation->nesting = std::make_shared<const Nesting>(std::move(nesting));
    try {
      if (work.run) work.run(operation);
    } catch (const Failure&) {  // NOLINT(bugprone-empty-catch): it was reported, and has no caller.
    }
  }
}

}  // namespace kata::sim::runtime
