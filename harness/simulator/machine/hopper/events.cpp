#include "simulator/machine/hopper/events.hpp"

#include "simulator/machine/execution.hpp"

namespace kata::sim {

void tell_async(Execution& execution, LaneMask lanes, const AsyncEvent::What& what) {
  const AsyncEvent event{execution.step(lanes), what};
  for (Observer* observer : execution.run.observers.in_step) observer->on_async(event);
}

void try_again(Execution& execution) {
  ++execution.polls;
  ++execution.barrier_polls;
  execution.park(execution.lanes, execution.point(), Wait::next_turn);
}

}  // namespace kata::sim
