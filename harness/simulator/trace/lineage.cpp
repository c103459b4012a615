#include "simulator/trace/lineage.hpp"

#include <algorithm>
#include <cmath>

namespace kata::sim::trace {
namespace {

bool is_as_bad(const Value& operand, const Value& result) {
  return std::isnan(result.real()) ? std::isnan(operand.real()) : std::isinf(operand.real());
}

/// Instructions on bits, as in `copysign`, pass on the type of what they make.
std::vector<Value> operands_of(const Tape& tape, Node node, const DataType& made) {
  const Record& record = tape.records()[node.record];
  const Instruction& instruction = *record.place->instruction;
  const bool is_typed =
      record.place->type->kind == DataType::Kind::floating || instruction.opcode->base() == "cvt";
  std::vector<Value> operands;
  for (const Operand& source : tape.sources(record).first(instruction.sources.size()))
    operands.push_back(
        tape.value(record, source, node.lane, is_typed ? *record.place->type : made));
  return operands;
}

/// Follows the value back for as long as it is as bad.
Birth find_birth(const History& history, Node node, Value value) {
  const Tape& tape = history.tape();
  for (std::vector<Cause> causes;; causes.clear()) {
    const Record& record = tape.records()[node.record];
    const Instruction& instruction = *record.place->instruction;
    history.add_causes(node, causes);
    std::erase_if(causes, [](const Cause& cause) { return cause.steers; });
    if (!only_moves(instruction)) {
      std::vector<Value> operands = operands_of(tape, node, *value.type);
      if (instruction.role == Role::atomic)  // What it found, in place of the address.
        operands[0] = tape.value(record, tape.results(record)[0], node.lane, *value.type);
      const auto bad = std::ranges::find_if(
          operands, [&](const Value& operand) { return is_as_bad(operand, value); });
      if (bad == operands.end()) return {value, node, operands};
      value = *bad;
      std::erase_if(causes,
                    [&](const Cause& cause) { return cause.source != bad - operands.begin(); });
    }
    if (causes.empty()) return {value, node};
    if (causes[0].kind != Cause::Kind::node) return {value, node, {}, causes[0]};
    node = causes[0].node;
  }
}

}  // namespace

Lineage::Lineage(const History& history, const std::vector<Cause>& roots)
    : history_(history), threads_(history.warp_count()) {
  for (auto& lanes : lanes_) lanes.resize(history.tape().records().size());
  for (auto& visited : visited_) visited.resize(history.tape().operand_count() + 1);
  // What went in is followed first, so that nothing is followed twice.
  std::vector<Cause> pending = roots, steering;
  while (!pending.empty() || !steering.empty()) {
    const bool steers = pending.empty();
    std::vector<Cause>& from = steers ? steering : pending;
    Cause cause = from.back();
    from.pop_back();
    cause.steers |= steers;
    if (cause.steers && !steers)
      steering.push_back(cause);
    else
      visit(cause, from);
  }
}

void Lineage::visit(const Cause& cause, std::vector<Cause>& pending) {
  const Node node = cause.node;
  const std::vector<Record>& records = history_.tape().records();
  if (cause.kind == Cause::Kind::lost) {
    is_cut_short = true;
  } else if (cause.kind == Cause::Kind::call) {
    calls.insert(records[node.record].work);
  } else if (cause.kind == Cause::Kind::given) {
    if (cause.cell.object->region == nullptr) return;
    Input& input = inputs[cause.cell];
    input.marks |= cause.steers ? steered : went_in;
    if (input.line == nullptr && node.record < records.size() && records[node.record].place)
      input.line = records[node.record].place->line;
  } else {
    const Record& record = records[node.record];
    const LaneMask lane = lane_bit(node.lane);
    const std::size_t piece = record.first_operand + node.piece;
    // A record without operands shares the next one's place, and has no causes.
    const bool has_operands = record.sources + record.results > 0;
    if (!has_operands || ((visited_[1][piece] | visited_[!cause.steers][piece]) & lane) != 0)
      return;
    visited_[!cause.steers][piece] |= lane;
    lanes_[!cause.steers][node.record] |= lane;
    is_inflated |= works_as_a_warp(*record.place->instruction);
    add_branches(node, pending);
    history_.add_causes(node, pending);
  }
}

/// Any choice that the thread made earlier could have given it another value, had it gone
/// otherwise.
void Lineage::add_branches(Node node, std::vector<Cause>& pending) {
  const std::uint32_t warp = history_.warp_of(node.record);
  threads_[warp] |= lane_bit(node.lane);
  const std::vector<std::uint32_t>& branches = history_.branches(warp);
  for (std::uint32_t& seen = branches_seen_[warp][node.lane];
       seen < branches.size() && branches[seen] < node.record; ++seen)
    if ((history_.tape().records()[branches[seen]].lanes & lane_bit(node.lane)) != 0)
      pending.push_back({.node = {branches[seen], node.lane}, .steers = true});
}

std::vector<Birth> find_births(const History& history, Node node, Value value) {
  std::vector<Birth> births{find_birth(history, node, value)};
  const Birth first = births[0];
  std::vector<Cause> causes;
  if (std::isnan(value.real())) history.add_causes(first.node, causes);
  for (const Cause& cause : causes) {
    if (cause.steers || cause.kind != Cause::Kind::node || cause.source >= first.operands.size() ||
        !std::isinf(first.operands[cause.source].real()))
      continue;
    births.push_back(find_birth(history, cause.node, first.operands[cause.source]));
    break;
  }
  return births;
}

}  // namespace kata::sim::trace
