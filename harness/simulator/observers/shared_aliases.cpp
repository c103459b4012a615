#include "simulator/observers/shared_aliases.hpp"

#include "simulator/machine/names.hpp"

namespace kata::sim {
namespace {

/// The symbol that a register's address comes from, by moves and additions before `user`.
std::string_view symbol_behind(std::string_view name, const ptx::Statement* user,
                               const ptx::Function& function) {
  while (name.starts_with('%') && user-- != function.statements.data()) {
    if (user->operands.size() < 2 || user->operands[0].kind != ptx::Operand::Kind::name ||
        user->operands[0].name != name)
      continue;
    if (!user->opcode->is_any({"mov", "cvt", "cvta", "add"})) break;
    name = user->operands[1].name;
  }
  return name.starts_with('%') ? "" : name;
}

}  // namespace

std::string_view SharedAliases::symbol_at(Site site) {
  const auto [known, is_new] = symbols_.try_emplace(site);
  if (!is_new) return known->second;
  const SiteInfo info = code_->info(site);
  if (info.statement == nullptr) return "";
  for (const ptx::Operand& operand : info.statement->operands)
    if (operand.kind == ptx::Operand::Kind::address)
      return known->second = symbol_behind(operand.name, info.statement, *info.function);
  return "";
}

void SharedAliases::on_access(const Access& access) {
  if (access.region->kind != Region::Kind::dynamic_shared) return;
  const std::string_view symbol = symbol_at(access.step.site);
  for (const int lane : Lanes(access.step.lanes)) {
    Cell& cell = blocks_[access.step.block][access.offset(lane)];
    if (access.kind != AccessKind::store) {
      if (!symbol.empty() && cell.lost_as == symbol) report(access, lane, cell);
      cell.was_read = true;
      continue;
    }
    if (cell.written_as != symbol)
      cell.lost_as = cell.was_read || symbol.empty() ? "" : cell.written_as;
    cell = {symbol, cell.lost_as, access.step.site};
  }
}

void SharedAliases::report(const Access& load, int lane, const Cell& cell) {
  events::Finding* finding = log_.add("api-misuse", "shared-alias", load.step.site);
  if (finding == nullptr) return;
  finding->severity = events::Severity::warning;
  finding->locations.push_back(log_.locate("write", cell.write));
  Step step = load.step;
  step.lanes = lane_bit(lane);
  log_.witness(*finding, "access", step);
  finding->facts.emplace_back("name", variable_name(cell.lost_as));
  finding->facts.emplace_back("other_name", variable_name(cell.written_as));
  finding->facts.emplace_back("offset", static_cast<std::int64_t>(load.offset(lane)));
}

}  // namespace kata::sim
