#include "simulator/card/target.hpp"

namespace kata::sim {
namespace {

/// cmake/flags.cmake reads this line, and has nvcc compile for the same.
constexpr int default_capability = 80;

TargetCard h100_at(int capability) {
  return {.capability = capability,
          .card = *find_card("h100"),
          .memory_bytes = std::size_t{80} << 30,
          .memory_clock_khz = 2'619'000,
          .memory_bus_bits = 5120,
          .l2_bytes = 50 << 20,
          .persisting_l2_bytes = 32'768'000,
          .access_window_bytes = 134'217'728};
}

TargetCard& chosen_target() {
  static TargetCard chosen = h100_at(default_capability);
  return chosen;
}

}  // namespace

const TargetCard& target() { return chosen_target(); }

void raise_target(int capability) {
  if (capability > target().capability) chosen_target().capability = capability;
}

}  // namespace kata::sim
