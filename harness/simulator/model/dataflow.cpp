#include "simulator/model/dataflow.hpp"

#include <algorithm>

#include "simulator/model/measured.hpp"

namespace kata::sim {

Dataflow::Dataflow(const ptx::Function& of) : function(of) {
  for (std::size_t at = 0; at < function.statements.size(); ++at) number_results(at);
  for (std::size_t at = 0; at < code.size(); ++at) number_sources(at);
  find_varying();
  for (std::size_t at = 0; at < code.size(); ++at)
    if (const auto first = target_of(at); first && *first <= at) loops.push_back({*first, at});
}

void Dataflow::number_results(std::size_t at) {
  const ptx::Statement& statement = function.statements[at];
  Scheduled& scheduled = code.emplace_back(schedule_alone(opcode(at)));
  if (scheduled.kind == Scheduled::Kind::wait && !statement.operands.empty())
    scheduled.kept_groups = statement.operands[0].value;
  if (scheduled.kind == Scheduled::Kind::jump) return;
  for (const std::string_view name : written_registers(statement)) {
    const auto [entry, is_new] = numbers_.try_emplace(name, numbers_.size());
    if (is_new) uses.emplace_back();
    uses[entry->second].writers.push_back(at);
    scheduled.results.push_back(entry->second);
  }
}

void Dataflow::number_sources(std::size_t at) {
  const ptx::Statement& statement = function.statements[at];
  Scheduled& scheduled = code[at];
  const auto read = [&](std::string_view name) {
    if (const auto found = numbers_.find(name); found != numbers_.end()) {
      scheduled.sources.push_back(found->second);
      uses[found->second].readers.push_back(at);
    } else if (name.starts_with("%tid") || name.starts_with("%ctaid")) {
      scheduled.cost = {{.issued = 1}, measured::shared_latency};
    }
  };
  read(statement.guard.name);
  for (std::size_t i = !scheduled.results.empty(); i < statement.operands.size(); ++i) {
    read(statement.operands[i].name);
    for (const ptx::Operand& item : statement.operands[i].items) read(item.name);
  }
  // A double that is no short literal takes an instruction for each of its words.
  for (const ptx::Operand& operand : statement.operands)
    if (operand.kind == ptx::Operand::Kind::real && std::uint32_t(operand.value) != 0)
      scheduled.cost.use.issued += 2;
  // An instruction can take a constant at a fixed address as its operand.
  if (opcode(at).has("const") && scheduled.sources.empty()) scheduled.make_operand();
}

void Dataflow::find_varying() {
  std::vector<std::size_t> pending;
  for (std::size_t at = 0; at < code.size(); ++at) {
    const auto is_of_lane = [](const ptx::Operand& operand) {
      return operand.name.starts_with("%tid") || operand.name.starts_with("%lane");
    };
    if (opcode(at).is_any({"atom", "shfl"}) || (opcode(at).has("param") && !function.is_kernel) ||
        opcode(at).has("local") ||
        std::ranges::any_of(function.statements[at].operands, is_of_lane))
      pending.push_back(at);
  }
  while (!pending.empty()) {
    const std::size_t at = pending.back();
    pending.pop_back();
    for (const std::uint32_t result : code[at].results) {
      if (uses[result].varies) continue;
      uses[result].varies = true;
      pending.insert(pending.end(), uses[result].readers.begin(), uses[result].readers.end());
    }
  }
}

std::optional<std::size_t> Dataflow::target_of(std::size_t at) const {
  const ptx::Statement& branch = function.statements[at];
  if (opcode(at).base() != "bra" || branch.operands.empty()) return std::nullopt;
  const auto& labels = function.scopes[branch.scope].labels;
  const auto found = labels.find(branch.operands[0].name);
  return found == labels.end() ? std::nullopt : std::optional<std::size_t>(found->second);
}

const Dataflow::Uses* Dataflow::uses_of(std::string_view name) const {
  const auto found = numbers_.find(name);
  return found == numbers_.end() ? nullptr : &uses[found->second];
}

std::string_view Dataflow::base_register(std::size_t at) const {
  const auto& operands = function.statements[at].operands;
  const auto address =
      std::ranges::find(operands, ptx::Operand::Kind::address, &ptx::Operand::kind);
  return address == operands.end() ? "" : address->name;
}

}  // namespace kata::sim
