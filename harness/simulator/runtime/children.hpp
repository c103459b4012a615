/// @file
/// The work that one grid enqueues, and the order that its streams and events give it.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <tuple>
#include <vector>

#include "simulator/machine/device_runtime.hpp"
#include "simulator/runtime/work.hpp"

namespace kata::sim::runtime {

class Children {
 public:
  struct Child {
    Work work;
    Nesting nesting;
  };

  // Handles are valid in this grid alone. A call with any other is reported.
  std::uint64_t create_stream();
  std::uint64_t create_event();
  void destroy_stream(std::uint64_t handle);
  void destroy_event(std::uint64_t handle);
  void record(const DeviceCall& call, std::uint64_t event, std::uint64_t stream);
  void wait(const DeviceCall& call, std::uint64_t stream, std::uint64_t event);
  void enqueue(DeviceCall& call, std::uint64_t stream, Work work);

  /// In an order in which they may run: tail launches come last.
  std::vector<Child> take();

 private:
  using Progress = std::map<std::uint64_t, std::size_t>;  ///< As Nesting::after.

  /// The handle of the stream that the caller means, which is a named or a default one.
  std::uint64_t ordinary_stream(const DeviceCall& call, std::uint64_t handle);
  Progress& event_of(std::uint64_t handle);

  std::vector<Child> children_;
  std::map<std::uint64_t, Progress> streams_, events_;
  /// By block, and by thread for those that a thread has to itself.
  std::map<std::tuple<std::uint64_t, std::uint32_t>, std::uint64_t> default_streams_;
};

/// Runs a launch's children once it has ended, each followed by its own. Called while it runs one
/// of them, it only notes them down, so that a long chain of launches takes no stack.
void run_children(const OperationPtr& parent, std::vector<Children::Child> children);

}  // namespace kata::sim::runtime
