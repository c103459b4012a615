#include "simulator/runtime/devices.hpp"

#include <utility>

#include "simulator/runtime/capacity.hpp"
#include "simulator/runtime/settings.hpp"

namespace kata::sim::runtime {

Simulator& simulator() {
  Simulator& instance = global<Simulator>();
  for (std::string& ptx : std::exchange(settings().optimised_ptx, {}))
    instance.add_optimised_ptx(std::move(ptx));
  return instance;
}

Device& device(int ordinal) {
  if (ordinal < 0 || ordinal >= settings().devices) throw Failure{cudaErrorInvalidDevice};
  return global<std::array<Device, max_devices>>()[ordinal];
}

void require_healthy_device() {
  if (const cudaError_t error = current_device().sticky_error) throw Failure{error};
}

}  // namespace kata::sim::runtime
