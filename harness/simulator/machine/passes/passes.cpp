#include "simulator/machine/passes/passes.hpp"

#include <algorithm>

#include "simulator/machine/decoder.hpp"
#include "simulator/machine/passes/flow_graph.hpp"
#include "simulator/machine/program.hpp"

namespace kata::sim {
namespace {

/// Each round frees the variables that the last one's pointers led to.
constexpr int promotion_rounds = 4;

/// Traffic is counted in optimised builds, instruction by instruction, so those stay as they are.
bool may_simplify(const Function& function) {
  return function.program->syntax().is_debug && !function.program->is_kept_as_written();
}

void simplify(Function& function, Body& body) {
  bound_columns(body, *function.program);
  inline_calls(function, body);
  tidy_jumps(body);
  for (int round = 0;; ++round) {
    number_values(body, *function.program);
    remove_dead_code(body);
    if (round == promotion_rounds || !promote_locals(body, function)) break;
  }
  tidy_jumps(body);
}

/// Gives each of the launch's values a constant, which the launch fills in.
void fold_launch_values(Function& kernel, Body& body) {
  const std::vector<std::uint32_t> definitions = find_sole_definitions(body);
  std::vector<std::optional<Slot>> constants(body.registers);
  for (std::uint32_t index = 0; index < body.registers; ++index) {
    if (definitions[index] == nowhere || body.code[definitions[index]].role != Role::launch_value)
      continue;
    constants[index] = Slot{static_cast<std::uint32_t>(body.constants.size()), 1};
    body.constants.push_back(0);
    kernel.launch_values.emplace_back(*constants[index],
                                      body.code[definitions[index]].as<LaunchValue>());
  }
  for (Instruction& instruction : body.code)
    for_reads(instruction, [&](Slot& slot) { slot = constants[slot.index].value_or(slot); });
  remove_dead_code(body);
}

/// The end of the last area that is still in use.
std::uint32_t needed_local_bytes(const Function& function, const Body& body) {
  std::uint32_t end = 0;
  const auto use = [&](const Parameter& area) {
    if (area) end = std::max(end, area->start + area->bytes);
  };
  const auto use_all = [&](const Signature& signature) {
    std::ranges::for_each(signature.arguments, use);
    std::ranges::for_each(signature.returns, use);
  };
  use_all(function.signature);
  for (const Instruction& instruction : body.code) {
    if (const auto* place = std::any_cast<LocalPlace>(&instruction.detail)) use(place->area);
    if (instruction.role == Role::forget_locals) use(instruction.as<LocalArea>());
    if (instruction.role == Role::call) use_all(instruction.as<Call>().signature);
  }
  return align_up(end, 16);
}

void add_shortcut(Instruction& instruction, std::uint32_t pc) {
  Shortcut& shortcut = instruction.shortcut = {.next = pc + 1};
  shortcut.is_branch = instruction.flow == Flow::jump && instruction.sources.empty();
  if (shortcut.is_branch) shortcut.target = instruction.targets[0];
  const Arithmetic& arithmetic = instruction.arithmetic;
  if (arithmetic.at_once == nullptr || instruction.guard) return;
  shortcut.compute = arithmetic.at_once;
  shortcut.mode = arithmetic.mode;
  shortcut.is_wide = arithmetic.is_wide;
  shortcut.result = instruction.results[0].index * sizeof(Register);
  for (std::size_t i = 0; i < shortcut.sources.size(); ++i) {
    const Slot source = instruction.sources[std::min(i, instruction.sources.size() - 1)];
    shortcut.sources[i] = source.index * sizeof(Register);
    shortcut.is_constant[i] = source.is_constant;
  }
}

}  // namespace

void prepare(Function& function) {
  if (function.body || function.is_being_decoded) return;
  function.is_being_decoded = true;
  Body body = Decoder(function).decode_body();
  if (function.source->is_kernel && function.program->syntax().is_debug) mark_bail_outs(body);
  if (may_simplify(function)) simplify(function, body);
  if (function.program->syntax().is_debug) allow_bitwise_setting(body);
  function.body = std::move(body);
  function.is_being_decoded = false;
}

void finish(Function& function) {
  Body body = *function.body;
  const bool is_kernel = function.source->is_kernel;
  find_spins(body);
  function.written_arguments = find_written_arguments(body);
  if (may_simplify(function)) {
    if (is_kernel) fold_launch_values(function, body);
    hoist_invariants(body);
    coalesce_moves(body);
  }
  const auto steering = is_kernel ? find_steering(body) : std::nullopt;
  const std::uint32_t first = allocate_registers(body, steering.value_or(std::vector<bool>()));
  if (steering) function.steering_registers = first;
  function.last_common_rank = rank_instructions(body);
  function.local_bytes = needed_local_bytes(function, body);
  function.registers = body.registers;
  for (const std::uint64_t value : body.constants) function.constants.emplace_back().fill(value);
  for (std::uint32_t pc = 0; pc < body.code.size(); ++pc) add_shortcut(body.code[pc], pc);
  function.code = std::move(body.code);
}

}  // namespace kata::sim
