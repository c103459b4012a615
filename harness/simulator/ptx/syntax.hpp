/// @file
/// A PTX module as it is written. Names are views into its text.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "simulator/ptx/opcode.hpp"

namespace kata::sim::ptx {

struct Operand {
  enum class Kind : std::uint8_t {
    name,     ///< `name`, plus `value`.
    integer,  ///< `value`.
    single,   ///< `value` holds a float's bits.
    real,     ///< `value` holds a double's bits.
    address,  ///< `[name + value]`; the name may be empty. A texture's has `items` too.
    group,    ///< `{a, b}` or `(a, b)`.
    pair,     ///< `a|b`.
  };
  Kind kind = Kind::integer;
  bool negated = false;  ///< `!name`.
  std::string_view name;
  std::uint64_t value = 0;
  std::vector<Operand> items;
};

/// A literal's bits as an operand of the given type.
std::uint64_t literal_bits(const Operand& literal, const Type& type);

/// One element of a variable's initial value.
struct Initializer {
  Operand value;
  int byte = -1;  ///< `0xFF00(name)` selects byte 1 of an address.
};

/// Which other files see a symbol. An external one is only declared.
enum class Linkage : std::uint8_t { internal, visible, weak, external };

struct Variable {
  enum class Home : std::uint8_t { reg, param, local, shared, constant, global };
  Home home = Home::reg;
  std::string_view name;
  Type type;
  std::uint64_t size = 0, alignment = 1;  ///< Bytes. An unsized array has size zero.
  std::uint64_t range = 0;                ///< `%r<5>` declares %r0 to %r4.
  bool is_array = false, is_extern = false;
  Linkage linkage = Linkage::internal;
  std::vector<Initializer> initializers;
};

/// A `.loc`. Position 0 is "unknown".
struct Position {
  std::uint32_t file = 0, line = 0;
  std::uint32_t inlined_at = 0;  ///< An earlier position.
};

struct Statement {
  const Opcode* opcode = nullptr;
  std::vector<Operand> operands;
  Operand guard;  ///< Has no name if there is none.
  std::uint32_t scope = 0, position = 0;
  bool malformed = false;  ///< Its operands are in a syntax that the parser does not know.
};

/// A pair of braces. Scope 0 is the function's body.
struct Scope {
  std::uint32_t parent = 0;
  std::map<std::string_view, Variable> variables;
  std::map<std::string_view, std::uint32_t> labels;  ///< To the index of the next statement.
  std::map<std::string_view, std::vector<std::string_view>> branch_tables;
};

struct Function {
  std::string_view name;
  bool is_kernel = false, has_body = false;
  Linkage linkage = Linkage::internal;
  std::uint32_t max_threads = 0;
  std::array<std::uint32_t, 3> cluster{};
  bool needs_cluster = false;
  std::uint32_t max_cluster_blocks = 0;
  std::vector<Variable> parameters, returns;
  std::vector<Scope> scopes;
  std::vector<Statement> statements;
};

/// The part of a module that one source file gave. Each begins with `.version`.
struct Unit {
  std::uint32_t file_offset = 0;  ///< From the file numbers in its sections to the module's.
  std::map<std::string_view, std::string_view> sections;
};

struct Module {
  std::unique_ptr<const std::string> text;
  bool is_debug = false;  ///< Built with -G.
  int capability = 0;     ///< The highest of its units' targets: 90 for `sm_90a`.
  std::vector<Variable> variables;
  std::unordered_map<std::string_view, Function> functions;
  std::unordered_map<std::string, Opcode> opcodes;
  std::vector<Position> positions{Position{}};
  std::map<std::uint32_t, std::string> files;
  std::vector<Unit> units{Unit{}};
};

/// Throws SyntaxError.
Module parse(std::string text);

/// As Module::capability, of the first unit and without parsing it. Zero if it names no target.
int capability_of(std::string_view text);

}  // namespace kata::sim::ptx
