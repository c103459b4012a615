// Jumps, and the instructions that end a thread or the launch.
#include "simulator/machine/definedness.hpp"
#include "simulator/machine/instructions/families.hpp"

namespace kata::sim {
namespace {

void branch(Execution& execution, const Instruction& instruction) {
  const Point next{execution.frame, execution.pc}, target{execution.frame, instruction.targets[0]};
  if (execution.lanes == execution.running) return execution.jump(execution.lanes, target);
  const LaneMask others = execution.running & ~execution.lanes;
  execution.jump(execution.lanes, target);
  execution.jump(others, next);
}

void branch_by_index(Execution& execution, const Instruction& instruction) {
  require_defined(execution, instruction.sources[0], Use::branch);
  for (const int lane : Lanes(execution.lanes)) {
    const std::uint32_t index = execution[instruction.sources[0]].lanes[lane];
    if (index >= instruction.targets.size()) execution.halt(Halt::Reason::bad_call);
    execution.park(lane_bit(lane), {execution.frame, instruction.targets[index]});
  }
}

void exit_thread(Execution& execution, const Instruction& /*instruction*/) {
  execution.retire(execution.lanes);
}

void trap(Execution& execution, const Instruction& /*instruction*/) {
  execution.halt(Halt::Reason::trap);
}

void unsupported(Execution& execution, const Instruction& instruction) {
  execution.halt(Halt::Reason::unsupported, execution.frame->function->notes[instruction.variant]);
}

}  // namespace

Instruction make_jump(std::uint32_t target) {
  return {.execute = branch, .synthetic = true, .flow = Flow::jump, .targets = {target}};
}

void make_bail_out(Instruction& jump) {
  jump.execute = exit_thread;
  jump.flow = Flow::bail_out;
  jump.targets.clear();
}

Instruction make_unsupported(Function& function, std::string what) {
  function.notes.push_back(std::move(what));
  return {.execute = unsupported, .variant = static_cast<std::uint32_t>(function.notes.size() - 1)};
}

bool decode_branch(Decoder& decoder) {
  const std::string& base = decoder.opcode().base();
  if (base == "bra")
    decoder.emit(
        {.execute = branch, .flow = Flow::jump, .targets = decoder.targets(decoder.operand(0))});
  else if (base == "brx")
    decoder.emit({.execute = branch_by_index,
                  .sources = {decoder.source(decoder.operand(0))},
                  .flow = Flow::jump,
                  .targets = decoder.targets(decoder.operand(1))});
  else if (base == "exit")
    decoder.emit({.execute = exit_thread, .flow = Flow::leave});
  else if (base == "trap" || base == "brkpt")
    decoder.emit({.execute = trap, .flow = Flow::leave});
  else
    return false;
  return true;
}

}  // namespace kata::sim
