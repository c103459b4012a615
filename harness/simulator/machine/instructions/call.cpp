// call and ret.

#include <algorithm>

#include "simulator/machine/definedness.hpp"
#include "simulator/machine/instructions/families.hpp"
#include "simulator/machine/names.hpp"

namespace kata::sim {
namespace {

/// One side of a call or a return.
struct Side {
  const Frame& frame;
  const std::vector<Parameter>& parameters;
  const std::vector<Slot>& registers;
};

/// `from` is the running frame. `to` may leave out the return values.
void pass(Execution& execution, const Side& from, const Side& to) {
  for (std::size_t i = 0; i < to.registers.size(); ++i)
    copy_register(execution,
                  execution.warp->registers[to.frame.first_register + to.registers[i].index],
                  execution[from.registers[i]]);
  for (std::size_t i = 0; i < to.parameters.size(); ++i)
    if (const Parameter& target = to.parameters[i], &source = from.parameters[i]; target && source)
      execution.warp->stack.copy(to.frame.first_local + target->start,
                                 from.frame.first_local + source->start,
                                 std::min(target->bytes, source->bytes), execution.lanes);
}

void call_function(Execution& execution, const Instruction& instruction, const Function* callee) {
  const Signature& signature = instruction.as<Call>().signature;
  if (callee == nullptr || !signature.suits(callee->signature))
    execution.halt(Halt::Reason::bad_call);
  Frame* frame = execution.machine.calls.enter(execution.point(), *callee, execution.known_frames);
  execution.enter(frame, execution.lanes);
  pass(execution, {*execution.frame, signature.arguments, instruction.sources},
       {*frame, callee->signature.arguments, callee->code[0].results});
  execution.jump(execution.lanes, {frame, 1});
}

void call_directly(Execution& execution, const Instruction& instruction) {
  call_function(execution, instruction, instruction.as<Call>().callee);
}

void call_indirectly(Execution& execution, const Instruction& instruction) {
  require_defined(execution, instruction.sources.back(), Use::address);
  const Values pointers = execution[instruction.sources.back()];
  for (LaneMask remaining = execution.lanes; remaining != 0;) {
    const std::uint64_t pointer = pointers[first_lane(remaining)];
    execution.lanes = 0;
    for (const int lane : Lanes(remaining))
      if (pointers[lane] == pointer) execution.lanes |= lane_bit(lane);
    remaining &= ~execution.lanes;
    call_function(execution, instruction, execution.frame->function->program->function_at(pointer));
  }
}

void return_to_caller(Execution& execution, const Instruction& instruction) {
  const Frame& frame = *execution.frame;
  if (frame.caller == nullptr) {
    execution.warp->returned |= execution.lanes;
    return execution.retire(execution.lanes);
  }
  const Point point = execution.point().caller();
  const Instruction& call = point.instruction();
  pass(execution, {frame, frame.function->signature.returns, instruction.sources},
       {*point.frame, call.as<Call>().signature.returns, call.results});
  execution.jump(execution.lanes, {point.frame, point.pc + 1});
}

std::vector<Parameter> decode_list(Decoder& decoder, const ptx::Operand& list, bool is_result,
                                   std::vector<Slot>& registers) {
  std::vector<Parameter> parameters;
  for (const ptx::Operand& item : list.items) {
    const Passed* declared = decoder.find_parameter(item.name);
    if (parameters.emplace_back(declared ? declared->area : std::nullopt)) continue;
    registers.push_back(declared    ? declared->slot
                        : is_result ? decoder.result(item)
                                    : decoder.source(item));
  }
  return parameters;
}

}  // namespace

Instruction make_receive(std::vector<Slot> parameters) {
  return {.execute = do_nothing,
          .results = std::move(parameters),
          .role = Role::receive,
          .synthetic = true};
}

Instruction make_return(std::vector<Slot> values) {
  return {.execute = return_to_caller,
          .sources = std::move(values),
          .role = Role::hand_back,
          .flow = Flow::leave,
          .synthetic = true};
}

bool decode_call(Decoder& decoder) {
  if (!decoder.opcode().is_any({"call", "ret"})) return false;
  decoder.take("uni");
  if (decoder.opcode().base() == "ret") {
    Instruction leave = make_return(decoder.returned());
    leave.synthetic = false;
    decoder.emit(std::move(leave));
    return true;
  }

  const auto is_list = [&](std::size_t index) {
    return index < decoder.operand_count() &&
           decoder.operand(index).kind == ptx::Operand::Kind::group;
  };
  Call call;
  std::vector<Slot> results, sources;
  const std::size_t name = is_list(0) ? 1 : 0;
  if (is_list(0)) call.signature.returns = decode_list(decoder, decoder.operand(0), true, results);
  if (is_list(name + 1))
    call.signature.arguments = decode_list(decoder, decoder.operand(name + 1), false, sources);

  Program& program = *decoder.function().program;
  const std::string_view symbol = decoder.operand(name).name;
  std::optional<Instruction> instruction;
  if (!program.syntax().functions.contains(symbol)) {
    sources.push_back(decoder.source(decoder.operand(name)));
    instruction = {.execute = call_indirectly, .role = Role::call, .detail = call};
  } else if (call.callee = program.declare_function(symbol); call.callee != nullptr) {
    instruction = {.execute = call_directly, .role = Role::call, .detail = call};
  } else {
    instruction = make_system_call(symbol, sources.size(), results.size());
    if (!instruction) instruction = make_runtime_call(decoder, symbol, call.signature, sources);
    if (!instruction) throw Unsupported("the device function `" + kernel_name(symbol) + "`");
  }
  instruction->results = std::move(results);
  instruction->sources = std::move(sources);
  decoder.emit(std::move(*instruction));
  return true;
}

}  // namespace kata::sim
