// Jumps, and the instructions that end a thread or the launch.
#include "simulator/machine/definedness.hpp"
#include "simulator/machine/instructions/families.hpp"

namespace kata::sim {
namespace {

struct Missing {
  std::string what;
};

void branch(Execution& execution, const Instruction& instruction) {
  const LaneMask others = execution.running & ~execution.lanes;
  execution.jump(execution.lanes, {execution.frame, instruction.targets[0]});
  execution.jump(others, {execution.frame, execution.pc});
}

void branch_by_index(Execution& execution, const Instruction& instruction) {
  require_defined(execution, instruction.sources[0], Use::branch);
  for (const int lane : Lanes(execution.lanes)) {
    const std::uint32_t index = execution[instruction.sources[0]].low[lane];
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
  execution.halt(Halt::Reason::unsupported, instruction.as<Missing>().what);
}

}  // namespace

Instruction make_jump(std::uint32_t target) {
  return {.execute = branch, .flow = Flow::jump, .targets = {target}, .synthetic = true};
}

void make_bail_out(Instruction& jump) {
  jump.execute = exit_thread;
  jump.flow = Flow::bail_out;
  jump.targets.clear();
}

Instruction make_unsupported(std::string what) {
  return {.execute = unsupported, .detail = Missing{std::move(what)}};
}

bool decode_branch(Decoder& decoder) {
  const std::string& base = decoder.opcode().base();
  if (base == "bra" || base == "brx") decoder.take("uni");
  if (base == "bra")
    decoder.emit(
        {.execute = branch, .flow = Flow::jump, .targets = decoder.targets(decoder.operand(0))});
  else if (base == "brx" && decoder.take("idx"))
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
