// Value numbering. It reasons only about registers that have one definition, which therefore comes
// before each of their reads; the others are variables, and are left alone.

#include <algorithm>
#include <bit>
#include <map>

#include "simulator/machine/instructions/families.hpp"
#include "simulator/machine/lifetimes.hpp"
#include "simulator/machine/passes/flow_graph.hpp"
#include "simulator/machine/passes/passes.hpp"
#include "simulator/machine/program.hpp"

namespace kata::sim {
namespace {

class Dominators {
 public:
  explicit Dominators(const FlowGraph& graph) : parents_(graph.order.size(), nowhere) {
    parents_[0] = 0;
    for (bool changed = true; std::exchange(changed, false);) {
      for (std::uint32_t place = 1; place < parents_.size(); ++place) {
        std::uint32_t parent = nowhere;
        for (const std::uint32_t index : graph.blocks[graph.order[place]].predecessors) {
          const std::uint32_t previous = graph.blocks[index].place;
          if (previous != nowhere && parents_[previous] != nowhere)
            parent = parent == nowhere ? previous : common(parent, previous);
        }
        changed |= std::exchange(parents_[place], parent) != parent;
      }
    }
  }

  /// Whether every way to the block at `later` passes the one at `earlier`.
  [[nodiscard]] bool dominates(std::uint32_t earlier, std::uint32_t later) const {
    while (later > earlier) later = parents_[later];
    return later == earlier;
  }

 private:
  [[nodiscard]] std::uint32_t common(std::uint32_t a, std::uint32_t b) const {
    while (a != b) a > b ? a = parents_[a] : b = parents_[b];
    return a;
  }

  std::vector<std::uint32_t> parents_;
};

class Numbering {
 public:
  Numbering(Body& body, const Program& program)
      : body_(body),
        program_(program),
        graph_(body.code),
        dominators_(graph_),
        definitions_(find_sole_definitions(body)),
        equals_(body.registers),
        is_skipped_(body.code.size()) {}

  void run() {
    graph_.for_instructions(graph_.whole(), [&](std::uint32_t pc) { visit(pc); });
    drop(body_.code, [&](std::uint32_t pc) { return is_skipped_[pc]; });
    remove_unreachable(body_);
  }

 private:
  /// A pure instruction's operation and operands.
  using Key = std::array<std::uint64_t, 6>;
  /// How far back a computation is worth keeping in a register, in blocks.
  static constexpr std::uint32_t furthest_reuse = 64;

  [[nodiscard]] bool is_value(Slot slot) const {
    return slot.is_constant || definitions_[slot.index] != nowhere;
  }

  /// Null unless it has that role, and computes the register from values alone.
  [[nodiscard]] const Instruction* definition(Slot slot, Role role) const {
    if (slot.is_constant || definitions_[slot.index] == nowhere) return nullptr;
    const Instruction& instruction = body_.code[definitions_[slot.index]];
    return instruction.role == role && reads_only_values(instruction) ? &instruction : nullptr;
  }

  [[nodiscard]] const Instruction* definition(Slot slot, Idiom idiom) const {
    const Instruction* instruction = definition(slot, Role::compute);
    return instruction && instruction->as<Computation>().idiom == idiom ? instruction : nullptr;
  }

  [[nodiscard]] bool reads_only_values(const Instruction& instruction) const {
    return std::ranges::all_of(instruction.sources, [&](Slot slot) { return is_value(slot); });
  }

  void visit(std::uint32_t pc) {
    Instruction& instruction = body_.code[pc];
    for_reads(instruction, [&](Slot& slot) { slot = equals_[slot.index].value_or(slot); });
    if (instruction.guard) simplify_guard(pc);
    if (instruction.role == Role::load || instruction.role == Role::store) fix_place(instruction);
    if (instruction.role == Role::compute && instruction.as<Computation>().idiom == Idiom::add_wide)
      for (const int base : {0, 1})
        if (simplify_address(instruction, instruction.sources[base], instruction.sources[1 - base]))
          break;
    if (instruction.role == Role::compute) simplify_division(instruction);
    if (instruction.is_pure() && instruction.results.size() == 1 &&
        is_value(instruction.results[0]) && reads_only_values(instruction))
      equals_[instruction.results[0].index] = find_equal(pc);
  }

  void simplify_guard(std::uint32_t pc) {
    std::optional<Guard>& guard = body_.code[pc].guard;
    while (const Instruction* negation = definition(guard->predicate, Idiom::negate))
      guard = {negation->sources[0], !guard->negated, guard->may_be_undefined};
    if (!guard->predicate.is_constant) return;
    if ((body_.constants[guard->predicate.index] & 1) != guard->negated)
      guard.reset();
    else
      is_skipped_[pc] = true;
  }

  void fix_place(Instruction& access) const {
    const Instruction* address = definition(access.sources[0], Role::local_address);
    if (address == nullptr || access.memory.space == Space::shared ||
        access.memory.space == Space::global)
      return;
    LocalPlace place = address->as<LocalPlace>();
    place.offset += access.memory.offset;
    const std::size_t elements =
        access.role == Role::load ? access.results.size() : access.sources.size() - 1;
    const std::int64_t end = place.offset + std::int64_t(elements * access.memory.element.bytes);
    const ptx::LocalVariable* variable = program_.local_variable(place.variable);
    if (variable && variable->owner && !stands_in(access, variable->owner)) return;
    if (place.offset >= 0 && place.start + end <= place.area.bytes &&
        (variable == nullptr || end <= std::int64_t(variable->size)))
      access.become(make_local_access(access, place));
  }

  bool simplify_address(Instruction& sum, Slot base, Slot offset) const {
    const Instruction* local = definition(base, Role::local_address);
    if (local != nullptr && offset.is_constant) {
      LocalPlace place = local->as<LocalPlace>();
      place.offset = std::int64_t(place.offset + body_.constants[offset.index]);
      Instruction address = make_local_address(place);
      address.results = sum.results;
      sum.become(std::move(address));
      return true;
    }
    std::uint64_t size = 1;
    for (const Idiom idiom : {Idiom::shift_wide, Idiom::multiply_wide}) {
      const Instruction* scaling = definition(offset, idiom);
      if (scaling == nullptr || !scaling->sources[1].is_constant || size != 1) continue;
      size = body_.constants[scaling->sources[1].index];
      if (idiom == Idiom::shift_wide) size = size < 16 ? std::uint64_t{1} << size : 0;
      offset = scaling->sources[0];
    }
    for (const Idiom idiom : {Idiom::widen_signed, Idiom::widen_unsigned}) {
      const Instruction* widening = definition(offset, idiom);
      if (widening == nullptr || size == 0 || size > UINT16_MAX) continue;
      Instruction address = make_compute(element_address(idiom == Idiom::widen_signed, size));
      address.results = sum.results;
      address.sources = {base, widening->sources[0]};
      sum.become(std::move(address));
      return true;
    }
    return false;
  }

  void simplify_division(Instruction& division) const {
    auto& [byte_flow, idiom, type, result_bytes] = division.as<Computation>();
    if ((idiom != Idiom::divide_word && idiom != Idiom::remainder_word) ||
        !division.sources[1].is_constant)
      return;
    const auto divisor = static_cast<std::uint32_t>(body_.constants[division.sources[1].index]);
    if (!std::has_single_bit(divisor) || divisor < 2 || divisor > 1 << 30) return;
    division.arithmetic =
        divide_by_power_of_two(type.kind == ptx::Type::Kind::signed_int,
                               idiom == Idiom::remainder_word, std::countr_zero(divisor));
  }

  Slot fold(const Instruction& instruction) {
    std::array<Values, 6> values;
    ArithmeticOperands operands{{&values.back()}, {}, 1, instruction.arithmetic.mode};
    for (std::size_t i = 0; i < instruction.sources.size(); ++i) {
      values[i].set(0, body_.constants[instruction.sources[i].index]);
      operands.sources[i] = &values[i];
    }
    instruction.arithmetic.compute(operands);
    return body_.constant(values.back()[0]);
  }

  static std::optional<Key> key_of(const Instruction& instruction) {
    Key key{reinterpret_cast<std::uint64_t>(instruction.execute)};
    if (instruction.role == Role::compute && instruction.sources.size() <= 3) {
      key[1] = reinterpret_cast<std::uint64_t>(instruction.arithmetic.compute);
      // The toolkit's computations on unset values are told apart from the program's.
      key[2] = std::uint64_t{instruction.arithmetic.mode} << 1 | instruction.in_toolkit;
      std::ranges::transform(instruction.sources, &key[3], [](Slot slot) {
        return std::uint64_t{slot.index} << 1 | slot.is_constant;
      });
    } else if (const auto* special = std::any_cast<SpecialRegister>(&instruction.detail)) {
      key = {key[0], special->index, special->axis};
    } else if (const auto* value = std::any_cast<LaunchValue>(&instruction.detail)) {
      key = {key[0], std::uint64_t(value->source), value->place, value->element.bytes,
             value->element.is_signed};
    } else {
      return std::nullopt;
    }
    return key;
  }

  std::optional<Slot> find_equal(std::uint32_t pc) {
    const Instruction& instruction = body_.code[pc];
    if (instruction.role == Role::move) return instruction.sources[0];
    if (instruction.role == Role::compute &&
        std::ranges::all_of(instruction.sources, [](Slot slot) { return slot.is_constant; }))
      return fold(instruction);
    const std::optional<Key> key = key_of(instruction);
    if (!key) return std::nullopt;
    std::vector<std::uint32_t>& earlier = known_[*key];
    const std::uint32_t here = graph_.block_at(pc).place;
    for (auto other = earlier.rbegin(); other != earlier.rend(); ++other) {
      const std::uint32_t there = graph_.block_at(*other).place;
      if (here - there > furthest_reuse) break;
      if (dominators_.dominates(there, here)) return body_.code[*other].results[0];
    }
    earlier.push_back(pc);
    return std::nullopt;
  }

  Body& body_;
  const Program& program_;
  const FlowGraph graph_;
  const Dominators dominators_;
  const std::vector<std::uint32_t> definitions_;
  std::vector<std::optional<Slot>> equals_;
  std::vector<bool> is_skipped_;
  std::map<Key, std::vector<std::uint32_t>> known_;
};

}  // namespace

void number_values(Body& body, const Program& program) { Numbering(body, program).run(); }

}  // namespace kata::sim
