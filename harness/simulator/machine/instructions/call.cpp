// call and ret.
#include <algorithm>
#include <cstring>

#include "simulator/machine/definedness.hpp"
#include "simulator/machine/instructions/families.hpp"
#include "simulator/machine/names.hpp"

namespace kata::sim {
namespace {

void copy_local(Execution& execution, const Frame& to, const Parameter& target, const Frame& from,
                const Parameter& source) {
  Warp& warp = *execution.warp;
  const std::size_t size = std::min(target.local_size, source.local_size);
  for (const int lane : Lanes(execution.lanes)) {
    const std::size_t stack = lane * warp.stack_bytes;
    const std::size_t into = stack + to.first_local + target.local_offset;
    const std::size_t out_of = stack + from.first_local + source.local_offset;
    std::memcpy(&warp.stack[into], &warp.stack[out_of], size);
    std::memcpy(&warp.stack_state[into], &warp.stack_state[out_of], size);
  }
}

bool same_shape(const std::vector<Parameter>& a, const std::vector<Parameter>& b) {
  return std::ranges::equal(a, b, [](const Parameter& x, const Parameter& y) {
    return (x.local_size == 0) == (y.local_size == 0);
  });
}

void call_function(Execution& execution, const Instruction& instruction, const Function* callee) {
  if (callee == nullptr || !same_shape(callee->parameters, instruction.arguments) ||
      (!instruction.returns.empty() && !same_shape(callee->returns, instruction.returns)))
    execution.halt(Halt::Reason::bad_call);
  Frame* frame = execution.machine.calls.enter(execution.point(), *callee);
  execution.enter(frame, execution.lanes);
  Register* registers = &execution.warp->registers[frame->first_register];
  auto source = instruction.sources.begin();
  for (std::size_t i = 0; i < callee->parameters.size(); ++i) {
    const Parameter& parameter = callee->parameters[i];
    if (parameter.local_size > 0)
      copy_local(execution, *frame, parameter, *execution.frame, instruction.arguments[i]);
    else
      copy_register(execution, registers[parameter.slot.index], execution[*source++]);
  }
  execution.jump(execution.lanes, {frame, 0});
}

void call_directly(Execution& execution, const Instruction& instruction) {
  call_function(execution, instruction, instruction.callee);
}

/// The pointer is the last source.
void call_indirectly(Execution& execution, const Instruction& instruction) {
  require_defined(execution, instruction.sources.back(), Use::address);
  const LaneValues pointers = execution[instruction.sources.back()].lanes;
  for (LaneMask remaining = execution.lanes; remaining != 0;) {
    const std::uint64_t pointer = pointers[first_lane(remaining)];
    execution.lanes = 0;
    for (const int lane : Lanes(remaining))
      if (pointers[lane] == pointer) execution.lanes |= lane_bit(lane);
    remaining &= ~execution.lanes;
    call_function(execution, instruction, execution.frame->function->program->function_at(pointer));
  }
}

void return_to_caller(Execution& execution, const Instruction& /*instruction*/) {
  const Frame& frame = *execution.frame;
  if (frame.caller == nullptr) {
    execution.warp->returned |= execution.lanes;
    return execution.retire(execution.lanes);
  }
  const Point call = execution.point().caller();
  Register* registers = &execution.warp->registers[call.frame->first_register];
  auto result = call.instruction().results.begin();
  for (std::size_t i = 0; i < call.instruction().returns.size(); ++i) {
    const Parameter& value = frame.function->returns[i];
    if (value.local_size > 0)
      copy_local(execution, *call.frame, call.instruction().returns[i], frame, value);
    else
      copy_register(execution, registers[(result++)->index], execution[value.slot]);
  }
  execution.jump(execution.lanes, {call.frame, call.pc + 1});
}

std::vector<Parameter> decode_list(Decoder& decoder, const ptx::Operand& list, bool is_result,
                                   std::vector<Slot>& registers) {
  std::vector<Parameter> parameters;
  for (const ptx::Operand& item : list.items) {
    const Parameter* declared = decoder.find_parameter(item.name);
    parameters.push_back(
        declared ? *declared
                 : Parameter{.slot = is_result ? decoder.result(item) : decoder.source(item)});
    if (parameters.back().local_size == 0) registers.push_back(parameters.back().slot);
  }
  return parameters;
}

}  // namespace

Instruction make_return() {
  return {.execute = return_to_caller, .synthetic = true, .flow = Flow::leave};
}

bool decode_call(Decoder& decoder) {
  if (decoder.opcode().base() == "ret") {
    decoder.emit({.execute = return_to_caller, .flow = Flow::leave});
    return true;
  }
  if (decoder.opcode().base() != "call") return false;

  const auto is_list = [&](std::size_t index) {
    return index < decoder.operand_count() &&
           decoder.operand(index).kind == ptx::Operand::Kind::group;
  };
  Instruction call{.execute = call_directly};
  const std::size_t name = is_list(0) ? 1 : 0;
  if (is_list(0)) call.returns = decode_list(decoder, decoder.operand(0), true, call.results);
  if (is_list(name + 1))
    call.arguments = decode_list(decoder, decoder.operand(name + 1), false, call.sources);

  Function& function = decoder.function();
  const std::string_view symbol = decoder.operand(name).name;
  if (!function.program->syntax().functions.contains(symbol)) {
    call.execute = call_indirectly;
    call.sources.push_back(decoder.source(decoder.operand(name)));
    function.calls_indirectly = true;
  } else if (Function* callee = function.program->declare_function(symbol)) {
    call.callee = callee;
    function.callees.push_back(callee);
  } else {
    call.execute = find_system_call(symbol, call.sources.size(), call.results.size());
    if (call.execute == nullptr)
      throw Unsupported("the device function `" + kernel_name(symbol) + "`");
  }
  decoder.emit(std::move(call));
  return true;
}

}  // namespace kata::sim
