/// @file
/// Something that a stream or a graph can run.
#pragma once

#include <any>
#include <functional>
#include <memory>
#include <string>

#include "simulator/runtime/call.hpp"
#include "simulator/runtime/clocks.hpp"

namespace kata::sim::runtime {

class GraphMemory;

/// It holds its arguments by value and looks its memory up when it runs, as a graph may run it
/// many times, long after the call that made it.
struct Work {
  cudaGraphNodeType type = cudaGraphNodeTypeEmpty;
  std::function<void(const OperationPtr&)> run;
  std::string name = this_call().name();  ///< The kernel's, for a launch.
  const char* call = this_call().name();
  events::HostStack where = this_call().where();
  /// In place of `run`, for a graph's node that is no single operation: it moves the clock itself.
  std::function<void(Clock&)> reorder;
  /// What the program may ask a node for: the struct that its type of node is made from.
  std::any parameters;
  std::shared_ptr<GraphMemory> memory;  ///< What an allocation node or a free node is about.
};

/// Calls the program's own function, at the time that host_functions.hpp describes.
Work host_function_work(std::function<void()> function);
Work host_node_work(const cudaHostNodeParams& host);

}  // namespace kata::sim::runtime
