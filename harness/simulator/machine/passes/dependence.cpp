// What a function's stores, and the ends of its loops, depend on.

#include <algorithm>

#include "simulator/machine/passes/flow_graph.hpp"
#include "simulator/machine/passes/passes.hpp"

namespace kata::sim {
namespace {

/// Where a pointer may come from: a bit for each eight bytes of the arguments, and these.
using Sources = std::uint64_t;
constexpr Sources from_anywhere = Sources{1} << 63, from_stack = Sources{1} << 62,
                  from_constant = Sources{1} << 61, from_any_argument = from_constant - 1;

class Provenance {
 public:
  explicit Provenance(const Body& body) : body_(body), of_registers_(body.registers) {
    for (changed_ = true; std::exchange(changed_, false);)
      for (const Instruction& instruction : body.code) visit(instruction);
  }

  [[nodiscard]] Sources of(Slot slot) const {
    if (!slot.is_constant) return of_registers_[slot.index];
    // A smaller constant is an offset.
    return body_.constants[slot.index] + UINT32_MAX > 2ULL * UINT32_MAX ? from_constant : 0;
  }

 private:
  void add(Sources& to, Sources more) {
    changed_ |= (more & ~to) != 0;
    to |= more;
  }

  [[nodiscard]] Sources of_all(std::span<const Slot> slots) const {
    Sources sources = 0;
    for (const Slot slot : slots) sources |= of(slot);
    return sources;
  }

  [[nodiscard]] Sources of_results(const Instruction& instruction) const {
    switch (instruction.role) {
      case Role::launch_value: {
        const auto& value = instruction.as<LaunchValue>();
        if (value.element.bytes < 8) return 0;
        return value.place % 8 == 0 && value.place / 8 < 61 ? Sources{1} << value.place / 8
                                                            : from_anywhere;
      }
      case Role::compute: {
        const auto& computation = instruction.as<Computation>();
        const bool is_index =
            computation.idiom == Idiom::shift_wide || computation.idiom == Idiom::multiply_wide;
        return is_index || computation.result_bytes < 8 ? 0 : of_all(instruction.sources);
      }
      case Role::move:
        return of_all(instruction.sources);
      case Role::rearrange:
        return instruction.sources.size() > 1 ? from_anywhere : 0;
      case Role::local_address:
        return from_stack;
      case Role::thread_value:
      case Role::undefine:
        return 0;
      case Role::local_load:
        return instruction.memory.element.bytes == 8 ? in_stack_ : 0;
      case Role::load:
        if (instruction.memory.element.bytes < 8) return 0;
        if (instruction.memory.space == Space::param && instruction.sources[0].is_constant)
          return from_any_argument;
        return of(instruction.sources[0]) == from_stack ? in_stack_ : from_anywhere;
      default:
        return from_anywhere;
    }
  }

  void visit(const Instruction& instruction) {
    const Sources sources = of_results(instruction);
    for (const Slot slot : instruction.results) add(of_registers_[slot.index], sources);
    const bool may_store_locally =
        instruction.role == Role::local_store ||
        (instruction.role == Role::store && (of(instruction.sources[0]) & from_stack) != 0);
    if (may_store_locally && instruction.memory.element.bytes == 8)
      add(in_stack_,
          of_all(std::span(instruction.sources).subspan(instruction.role == Role::store)));
    // A callee may leave any pointer in the areas that it returns.
    if (instruction.role == Role::call) add(in_stack_, from_anywhere);
  }

  const Body& body_;
  std::vector<Sources> of_registers_;
  Sources in_stack_ = 0;
  bool changed_ = false;
};

}  // namespace

std::optional<std::uint64_t> find_written_arguments(const Body& body) {
  const Provenance provenance(body);
  Sources written = 0;
  for (const Instruction& instruction : body.code) {
    if (instruction.effects.writes_anywhere) return std::nullopt;
    const Space space = instruction.memory.space;
    if (!instruction.effects.writes_at_address ||
        (space != Space::generic && space != Space::global))
      continue;
    const Sources sources = provenance.of(instruction.sources[0]);
    written |= sources == 0 ? from_anywhere : sources;
  }
  if ((written & from_anywhere) != 0) return std::nullopt;
  return written & from_any_argument;
}

std::optional<std::vector<bool>> find_steering(const Body& body) {
  const FlowGraph graph(body.code);
  std::vector<bool> steers(body.registers), is_in_loop(body.code.size());
  for (const Loop& loop : graph.loops)
    graph.for_instructions(loop, [&](std::uint32_t pc) { is_in_loop[pc] = true; });
  for (bool changed = true; std::exchange(changed, false);) {
    for (std::uint32_t pc = body.code.size(); pc-- > 0;) {
      const Instruction& instruction = body.code[pc];
      if (instruction.role == Role::call || instruction.effects.asynchronous) return std::nullopt;
      if (!is_in_loop[pc]) continue;
      const bool gives_steering =
          std::ranges::any_of(instruction.results, [&](Slot slot) { return steers[slot.index]; });
      if (gives_steering && !instruction.is_pure() && !instruction.effects.self_contained)
        return std::nullopt;
      const bool may_wait = instruction.effects.self_contained && instruction.results.empty();
      if (!gives_steering && !may_wait && instruction.flow == Flow::next) continue;
      for_reads(instruction, [&](Slot slot) {
        changed |= !steers[slot.index];
        steers[slot.index] = true;
      });
    }
  }
  return steers;
}

}  // namespace kata::sim
