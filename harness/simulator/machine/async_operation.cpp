#include "simulator/machine/async_operation.hpp"

#include <cstring>

#include "simulator/machine/execution.hpp"

namespace kata::sim {

HeldAccess::HeldAccess(const Access& access) : access_(access) {
  for (const int lane : Lanes(access.step.lanes))
    scatter_[lane] = access.offset(lane) - access.first;
  if (access.scatter == nullptr) access_.continues = access_.repeats = 0;
}

Access HeldAccess::part(LaneMask lanes, Phase phase) const {
  Access part = access_;
  part.phase = phase;
  part.step.lanes &= lanes;
  if (part.scatter != nullptr || part.step.lanes != access_.step.lanes)
    part.scatter = scatter_.data();
  return part;
}

int HeldAccess::clash(const Access& other, LaneMask lanes) const {
  if (other.region != access_.region || other.first >= access_.end() ||
      access_.first >= other.end())
    return -1;
  lanes &= access_.step.lanes;
  for (const int lane : Lanes(other.step.lanes)) {
    // The two overlap if the other's last byte lies within both their sizes of the held one's
    // first.
    const std::uint32_t last = other.offset(lane) + other.size - 1 - access_.first;
    const std::uint32_t window = other.size + access_.size - 1;
    LaneMask overlapping = 0;
    for (int held = 0; held < warp_size; ++held)
      overlapping |= last - scatter_[held] < window ? lane_bit(held) : 0;
    if ((overlapping & lanes) != 0) return lane;
  }
  return -1;
}

void check_against_operations(Execution& execution, const Access& write) {
  // Only shared memory is a destination, and its bytes in flight are marked as undefined.
  const bool is_shared = write.region->space == Space::shared;
  if (is_shared && write.region->states->are_defined(write.first, write.reach)) return;
  for (const Warp& warp : execution.block.warps) {
    for (const AsyncOperation& operation : warp.in_flight) {
      for (const HeldAccess& held : is_shared ? operation.destinations : operation.sources) {
        const int lane = held.clash(write, operation.lanes);
        if (lane < 0) continue;
        return execution.tell(
            &Observer::on_fault,
            Fault{is_shared ? Fault::Kind::copy_in_flight : Fault::Kind::source_in_flight,
                  execution.step(lane_bit(lane)), write.kind, write.region,
                  write.region->address + write.offset(lane), write.size, operation.site});
      }
    }
  }
}

void complete_operations(Execution& execution, std::int32_t kept) {
  Warp& warp = *execution.warp;
  execution.block.operations_in_flight -= warp.in_flight.remove_if([&](AsyncOperation& operation) {
    LaneMask due = 0;
    for (const int lane : Lanes(operation.lanes & execution.lanes))
      if (static_cast<std::int32_t>(warp.committed_groups[lane] - operation.groups[lane]) > kept)
        due |= lane_bit(lane);
    for (const HeldAccess& held : operation.sources)
      if (const Access read = held.part(due, Phase::completed); read.step.lanes != 0)
        execution.tell(read);
    for (const HeldAccess& held : operation.destinations) {
      const Access write = held.part(due, Phase::completed);
      if (write.step.lanes == 0) continue;
      execution.tell(write);
      write_memory(write, operation.data.data(), operation.states.data());
    }
    operation.lanes &= ~due;
    return operation.lanes == 0;
  });
}

}  // namespace kata::sim
