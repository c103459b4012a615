#include <algorithm>
#include <bit>
#include <charconv>
#include <cstdlib>

#include "simulator/ptx/lexer.hpp"
#include "simulator/ptx/position_index.hpp"
#include "simulator/ptx/syntax.hpp"

namespace kata::sim::ptx {
namespace {

using Kind = Token::Kind;
using Home = Variable::Home;

constexpr int deepest_nesting = 64;
constexpr std::uint64_t largest_variable = std::uint64_t{1} << 40;

std::optional<Home> find_home(std::string_view directive) {
  if (directive == ".reg") return Home::reg;
  if (directive == ".param") return Home::param;
  if (directive == ".local") return Home::local;
  if (directive == ".shared") return Home::shared;
  if (directive == ".const") return Home::constant;
  if (directive == ".global") return Home::global;
  return std::nullopt;
}

std::optional<Linkage> find_linkage(std::string_view directive) {
  if (directive == ".visible") return Linkage::visible;
  if (directive == ".weak" || directive == ".common") return Linkage::weak;
  if (directive == ".extern") return Linkage::external;
  return std::nullopt;
}

/// Of two with one name the stronger stays, and else the first.
int strength(Linkage linkage) {
  return linkage == Linkage::external ? 0 : linkage == Linkage::weak ? 1 : 2;
}

/// Zero unless the text begins as "sm_90a" does.
int capability_named(std::string_view text) {
  int capability = 0;
  if (text.starts_with("sm_")) std::from_chars(&text[2] + 1, text.data() + text.size(), capability);
  return capability;
}

class Parser {
 public:
  explicit Parser(Module& module) : module_(module), lexer_(*module.text) {}

  void parse_module() {
    Linkage linkage = Linkage::internal;
    while (!lexer_.at(Kind::end)) {
      if (find_home(lexer_.peek().text)) {
        for (Variable& variable : parse_declarations()) add_variable(std::move(variable), linkage);
        linkage = Linkage::internal;
        continue;
      }
      const std::string_view directive = lexer_.take(Kind::directive);
      if (directive == ".entry" || directive == ".func")
        parse_function(directive == ".entry", linkage);
      else
        parse_module_directive(directive);
      linkage = find_linkage(directive).value_or(Linkage::internal);
    }
  }

 private:
  void add_variable(Variable variable, Linkage linkage) {
    variable.linkage = linkage;
    variable.is_extern = linkage == Linkage::external;
    const auto [known, added] = variable_indices_.emplace(variable.name, module_.variables.size());
    if (added)
      module_.variables.push_back(std::move(variable));
    else if (strength(linkage) > strength(module_.variables[known->second].linkage))
      module_.variables[known->second] = std::move(variable);
  }

  std::uint32_t parse_file_number() {
    return module_.units.back().file_offset + lexer_.take_integer();
  }

  void parse_module_directive(std::string_view directive) {
    if (directive == ".version") {
      lexer_.take(Kind::number);
      if (!module_.files.empty()) module_.units.push_back({module_.files.rbegin()->first});
    } else if (directive == ".address_size") {
      lexer_.take(Kind::number);
    } else if (directive == ".target") {
      do {
        const std::string_view word = lexer_.take();
        module_.is_debug |= word == "debug";
        module_.capability = std::max(module_.capability, capability_named(word));
      } while (lexer_.accept(","));
    } else if (directive == ".file") {
      const std::uint32_t index = parse_file_number();
      module_.files[index] = lexer_.take_string();
      while (lexer_.accept(",")) lexer_.take_integer();
    } else if (directive == ".section") {
      const std::string_view name = lexer_.take();
      lexer_.expect("{");
      module_.units.back().sections[name] = lexer_.take_until_brace();
    } else if (directive == ".pragma" || directive == ".alias") {
      lexer_.skip_past(";");
    } else if (!find_linkage(directive)) {
      throw SyntaxError("unknown directive " + std::string(directive));
    }
  }

  /// From the state space up to the name.
  Variable parse_declaration_head() {
    Variable variable;
    const auto home = find_home(lexer_.take());
    if (!home) lexer_.fail("a state space");
    variable.home = *home;
    std::uint64_t elements = 1, alignment = 0;
    bool of_pointee = false;
    while (lexer_.at(Kind::directive)) {
      const std::string_view directive = lexer_.take();
      if (directive == ".align") {
        const std::uint64_t bytes = lexer_.take_integer();
        if (!std::has_single_bit(bytes) || bytes > 65536) lexer_.fail("an alignment");
        if (!of_pointee) alignment = bytes;
      } else if (directive == ".attribute") {
        lexer_.skip_past(")");
      } else if (directive == ".v2" || directive == ".v4") {
        elements = directive[2] - '0';
      } else if (const auto type = find_type(directive.substr(1))) {
        variable.type = *type;
      }
      of_pointee |= directive == ".ptr";
    }
    variable.size = elements * variable.type.bytes();
    variable.alignment = std::max({alignment, variable.size, std::uint64_t{1}});
    return variable;
  }

  Variable parse_declarator(Variable variable) {
    variable.name = lexer_.take(Kind::word);
    const std::uint64_t element = variable.size;
    if (lexer_.accept("<")) {
      variable.range = lexer_.take_integer();
      lexer_.expect(">");
    }
    while (lexer_.accept("[")) {
      variable.is_array = true;
      const std::uint64_t length = lexer_.at("]") ? 0 : lexer_.take_integer();
      if (variable.size > 0 && length > largest_variable / variable.size)
        lexer_.fail("a smaller array");
      variable.size *= length;
      lexer_.expect("]");
    }
    if (lexer_.accept("=")) parse_initializers(variable.initializers);
    variable.size = std::max(variable.size, element * variable.initializers.size());
    return variable;
  }

  std::vector<Variable> parse_declarations() {
    const Variable head = parse_declaration_head();
    std::vector<Variable> variables;
    do variables.push_back(parse_declarator(head));
    while (lexer_.accept(","));
    lexer_.expect(";");
    return variables;
  }

  void parse_initializers(std::vector<Initializer>& initializers) {
    int depth = 0;
    do {
      while (lexer_.accept("{")) ++depth;
      if (!lexer_.at("}")) initializers.push_back(parse_initializer());
      while (depth > 0 && lexer_.accept("}")) --depth;
    } while (depth > 0 && lexer_.accept(","));
  }

  Initializer parse_initializer() {
    Initializer initializer{parse_initial_value()};
    if (lexer_.accept("(")) {
      initializer.byte = std::countr_zero(initializer.value.value) / 8 % 8;
      initializer.value = parse_initial_value();
      lexer_.expect(")");
    }
    return initializer;
  }

  Operand parse_initial_value() {
    if (!lexer_.accept("generic")) return parse_term();
    lexer_.expect("(");
    Operand value = parse_term();
    lexer_.expect(")");
    value.value += parse_offset();
    return value;
  }

  std::vector<Variable> parse_parameters() {
    std::vector<Variable> parameters;
    if (!lexer_.accept("(")) return parameters;
    while (!lexer_.accept(")")) {
      parameters.push_back(parse_declarator(parse_declaration_head()));
      lexer_.accept(",");
    }
    return parameters;
  }

  std::array<std::uint32_t, 3> parse_sides() {
    std::array<std::uint32_t, 3> sides{1, 1, 1};
    for (std::uint32_t& side : sides) {
      side = lexer_.take_integer();
      if (!lexer_.accept(",")) break;
    }
    return sides;
  }

  void parse_function(bool is_kernel, Linkage linkage) {
    Function function;
    function.is_kernel = is_kernel;
    function.linkage = linkage;
    if (lexer_.accept(".attribute")) lexer_.skip_past(")");
    function.returns = parse_parameters();
    function.name = lexer_.take(Kind::word);
    function.parameters = parse_parameters();
    while (!lexer_.at("{") && !lexer_.at(";")) {
      const std::string_view directive = lexer_.take();
      if (directive == ".pragma") lexer_.skip_past(";");
      function.needs_cluster |= directive == ".explicitcluster";
      if (directive == ".maxclusterrank") function.max_cluster_blocks = lexer_.take_integer();
      if (directive == ".reqnctapercluster") function.cluster = parse_sides();
      if (directive != ".maxntid" && directive != ".reqntid") continue;
      const auto [x, y, z] = parse_sides();
      function.max_threads = x * y * z;
    }
    function.has_body = lexer_.take() == "{";
    if (function.has_body) parse_body(function);
    Function& known = module_.functions[function.name];
    if (!known.has_body || (function.has_body && strength(linkage) > strength(known.linkage)))
      known = std::move(function);
  }

  void parse_body(Function& function) {
    function.scopes.emplace_back();
    position_ = 0;
    for (std::uint32_t scope = 0;;) {
      if (lexer_.accept("{")) {
        function.scopes.push_back({.parent = scope});
        scope = function.scopes.size() - 1;
      } else if (lexer_.accept("}")) {
        if (scope == 0) return;
        scope = function.scopes[scope].parent;
      } else if (lexer_.accept(".loc")) {
        parse_position();
      } else if (find_home(lexer_.peek().text)) {
        for (const Variable& variable : parse_declarations())
          function.scopes[scope].variables[variable.name] = variable;
      } else if (lexer_.at(Kind::directive) || lexer_.at(";")) {
        lexer_.skip_past(";");
      } else {
        parse_statement(function, scope);
      }
    }
  }

  PositionIndex::Key parse_position_key() {
    const std::uint32_t file = parse_file_number(), line = lexer_.take_integer();
    return {file, line, lexer_.take_integer()};
  }

  void parse_position() {
    const PositionIndex::Key key = parse_position_key();
    std::uint32_t caller = 0;
    while (lexer_.accept(",")) {
      if (lexer_.take() == "inlined_at")
        caller = positions_.find_caller(parse_position_key(), position_);
      else
        parse_term();
    }
    position_ = positions_.add(key, caller);
  }

  void parse_statement(Function& function, std::uint32_t scope) {
    Statement statement{.scope = scope, .position = position_};
    if (lexer_.accept("@")) {
      statement.guard.negated = lexer_.accept("!");
      statement.guard.kind = Operand::Kind::name;
      statement.guard.name = lexer_.take(Kind::word);
    }
    const std::string_view word = lexer_.take(Kind::word);
    if (lexer_.accept(":")) return parse_label(word, function.scopes[scope], function);

    std::string name(word);
    while (lexer_.at(Kind::directive)) name += lexer_.take();
    statement.opcode = &module_.opcodes.try_emplace(name, name).first->second;
    try {
      while (!lexer_.accept(";")) {
        statement.operands.push_back(parse_operand(0));
        if (!lexer_.at(";")) lexer_.expect(",");
      }
    } catch (const SyntaxError&) {
      // One exotic instruction must not cost the kernels that never reach it.
      statement.malformed = true;
      lexer_.skip_past(";");
    }
    function.statements.push_back(std::move(statement));
  }

  void parse_label(std::string_view name, Scope& scope, const Function& function) {
    if (!lexer_.accept(".branchtargets")) {
      scope.labels[name] = function.statements.size();
      return;
    }
    do scope.branch_tables[name].push_back(lexer_.take(Kind::word));
    while (lexer_.accept(","));
  }

  Operand parse_operand(int depth) {
    if (depth > deepest_nesting) lexer_.fail("less nesting");
    if (lexer_.accept("[")) {
      Operand address = parse_term();
      address.kind = Operand::Kind::address;
      while (lexer_.accept(",")) address.items.push_back(parse_operand(depth + 1));
      lexer_.expect("]");
      return address;
    }
    if (lexer_.at("{") || lexer_.at("(")) {
      const std::string_view close = lexer_.take() == "{" ? "}" : ")";
      Operand group{.kind = Operand::Kind::group};
      while (!lexer_.accept(close)) {
        group.items.push_back(parse_operand(depth + 1));
        if (!lexer_.at(close)) lexer_.expect(",");
      }
      if (!lexer_.accept("|")) return group;
      return {.kind = Operand::Kind::pair, .items = {group, parse_term()}};
    }
    Operand first = parse_term();
    if (!lexer_.accept("|")) return first;
    return {.kind = Operand::Kind::pair, .items = {first, parse_term()}};
  }

  Operand parse_term() {
    Operand term;
    term.negated = lexer_.accept("!");
    if (lexer_.at(Kind::word)) {
      term.kind = Operand::Kind::name;
      term.name = lexer_.take();
    } else {
      term = parse_literal();
    }
    term.value += parse_offset();
    return term;
  }

  std::uint64_t parse_offset() {
    std::uint64_t offset = 0;
    while (lexer_.accept("+") || lexer_.at("-")) offset += parse_literal().value;
    return offset;
  }

  Operand parse_literal() {
    const bool negative = lexer_.accept("-");
    if (!lexer_.at(Kind::number)) lexer_.fail("a number");
    const std::string_view text = lexer_.peek().text;
    const char prefix = text.size() > 2 && text[0] == '0' ? static_cast<char>(text[1] | ' ') : ' ';
    if (prefix == 'f' || prefix == 'd') {
      const std::string digits(lexer_.take().substr(2));
      const std::uint64_t sign = std::uint64_t{negative} << (prefix == 'f' ? 31 : 63);
      return {.kind = prefix == 'f' ? Operand::Kind::single : Operand::Kind::real,
              .value = std::strtoull(digits.c_str(), nullptr, 16) ^ sign};
    }
    if (text.find('.') != std::string_view::npos) {
      const double value = std::strtod(std::string(lexer_.take()).c_str(), nullptr);
      return {.kind = Operand::Kind::real,
              .value = std::bit_cast<std::uint64_t>(negative ? -value : value)};
    }
    std::uint64_t value = lexer_.take_integer();
    while (lexer_.accept("*")) value *= lexer_.take_integer();
    return {.value = negative ? -value : value};
  }

  Module& module_;
  Lexer lexer_;
  std::unordered_map<std::string_view, std::size_t> variable_indices_;
  std::uint32_t position_ = 0;
  PositionIndex positions_{module_.positions};
};

}  // namespace

std::uint64_t literal_bits(const Operand& literal, const Type& type) {
  using enum Operand::Kind;
  if (type.kind == Type::Kind::predicate) return literal.value != 0;
  if (type.name != "f32" && type.name != "f64") return literal.value;
  if (literal.kind == (type.bits == 32 ? single : real)) return literal.value;
  const double value = literal.kind == real ? std::bit_cast<double>(literal.value)
                       : literal.kind == single
                           ? std::bit_cast<float>(static_cast<std::uint32_t>(literal.value))
                           : static_cast<double>(static_cast<std::int64_t>(literal.value));
  return type.bits == 32 ? std::bit_cast<std::uint32_t>(static_cast<float>(value))
                         : std::bit_cast<std::uint64_t>(value);
}

int capability_of(std::string_view text) {
  constexpr std::string_view directive = "\n.target ";
  const std::size_t found = text.find(directive);
  return found == text.npos ? 0 : capability_named(text.substr(found + directive.size()));
}

Module parse(std::string text) {
  Module module;
  module.text = std::make_unique<const std::string>(std::move(text));
  Parser(module).parse_module();
  return module;
}

}  // namespace kata::sim::ptx
