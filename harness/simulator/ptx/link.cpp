#include "simulator/ptx/link.hpp"

#include <map>
#include <set>
#include <string_view>

#include "simulator/ptx/lexer.hpp"
#include "simulator/ptx/syntax.hpp"

namespace kata::sim::ptx {
namespace {

using Symbols = std::map<std::string_view, Linkage>;

Symbols symbols_of(const Module& module) {
  Symbols symbols;
  for (const Variable& variable : module.variables) symbols[variable.name] = variable.linkage;
  for (const auto& [name, function] : module.functions)
    symbols[name] = function.has_body ? function.linkage : Linkage::external;
  return symbols;
}

/// These belong to one function, but the debug information names them without it.
bool is_label_or_depot(std::string_view word) {
  return word.starts_with("$L__") || word.starts_with("__local_depot");
}

void append_renamed(std::string& linked, std::string_view unit,
                    const std::set<std::string_view>& clashing, const std::string& suffix) {
  const char* copied = unit.data();
  for (Lexer lexer(unit); !lexer.at(Token::Kind::end);) {
    const std::string_view word = lexer.take();
    if (!is_label_or_depot(word) && !clashing.contains(word)) continue;
    linked.append(copied, word.data() + word.size()).append(suffix);
    copied = word.data() + word.size();
  }
  linked.append(copied, unit.data() + unit.size()).push_back('\n');
}

/// The driver and the device runtime define these, and no file of the program does.
bool is_built_in(std::string_view symbol) {
  return symbol.starts_with("__") || symbol.starts_with("cuda") || symbol == "vprintf" ||
         symbol == "malloc" || symbol == "free";
}

LinkError link_error(LinkError::Kind kind, std::string_view symbol, const Module& module,
                     std::uint32_t position) {
  while (module.positions[position].inlined_at != 0)
    position = module.positions[position].inlined_at;
  const Position& place = module.positions[position];
  const auto file = module.files.find(place.file);
  return {kind, std::string(symbol), file == module.files.end() ? "" : file->second, place.line};
}

std::optional<LinkError> find_second_definition(const std::vector<std::string>& units) {
  std::set<std::string> defined;
  for (const std::string& unit : units) {
    const Module module = parse(unit);
    for (const auto& [name, linkage] : symbols_of(module)) {
      if (linkage != Linkage::visible || defined.emplace(name).second) continue;
      const auto function = module.functions.find(name);
      const bool has_line =
          function != module.functions.end() && !function->second.statements.empty();
      return link_error(LinkError::Kind::defined_twice, name, module,
                        has_line ? function->second.statements.front().position : 0);
    }
  }
  return std::nullopt;
}

/// Only what a kernel can reach needs a definition.
std::optional<LinkError> find_undefined(const Module& module) {
  Symbols unreached = symbols_of(module);
  for (const Variable& variable : module.variables)
    if (variable.home == Variable::Home::shared) unreached.erase(variable.name);
  std::vector<const Function*> reached;
  for (const auto& [name, linkage] : unreached) {
    const auto function = module.functions.find(name);
    if (function != module.functions.end() && function->second.is_kernel)
      reached.push_back(&function->second);
  }
  for (std::size_t next = 0; next < reached.size(); ++next) {
    for (const Statement& statement : reached[next]->statements) {
      for (const Operand& operand : statement.operands) {
        const auto symbol = unreached.extract(operand.name);
        if (!symbol || is_built_in(operand.name)) continue;
        if (symbol.mapped() == Linkage::external)
          return link_error(LinkError::Kind::undefined, operand.name, module, statement.position);
        if (module.functions.contains(operand.name))
          reached.push_back(&module.functions.at(operand.name));
      }
    }
  }
  return std::nullopt;
}

}  // namespace

std::string link(const std::vector<std::string>& units) {
  if (units.size() == 1) return units.front();
  std::vector<Module> modules;
  std::set<std::string_view> taken;
  for (const std::string& unit : units)
    for (const auto& [name, linkage] : symbols_of(modules.emplace_back(parse(unit))))
      if (linkage != Linkage::internal) taken.insert(name);

  std::string linked;
  for (std::size_t index = 0; index < units.size(); ++index) {
    std::set<std::string_view> clashing;
    for (const auto& [name, linkage] : symbols_of(modules[index]))
      if (linkage == Linkage::internal && !taken.insert(name).second) clashing.insert(name);
    append_renamed(linked, units[index], clashing, "$unit" + std::to_string(index));
  }
  return linked;
}

std::optional<LinkError> find_link_error(const std::vector<std::string>& units) {
  if (auto error = find_second_definition(units)) return error;
  return find_undefined(parse(link(units)));
}

}  // namespace kata::sim::ptx
