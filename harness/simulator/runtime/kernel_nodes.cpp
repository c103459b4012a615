#include "simulator/runtime/kernel_nodes.hpp"

namespace kata::sim::runtime {

Work kernel_node_work(const void* stub, const LaunchShape& shape, void** arguments) {
  Work work = launch_work(stub, shape, arguments);
  const auto call = std::make_shared<KernelCall>();
  for (const std::size_t size : kernel_of(stub).info().parameter_sizes) {
    const auto* value = static_cast<const std::byte*>(*arguments++);
    call->pointers.push_back(call->arguments.emplace_back(value, value + size).data());
  }
  call->parameters = {const_cast<void*>(stub), shape.grid, shape.block,
                      static_cast<unsigned>(shape.dynamic_shared_bytes), call->pointers.data()};
  call->cooperative = shape.cooperative;
  call->cluster = shape.cluster;
  work.parameters = call;
  return work;
}

}  // namespace kata::sim::runtime
