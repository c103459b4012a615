#include "simulator/machine/decoder.hpp"

#include <algorithm>
#include <charconv>
#include <set>

#include "simulator/machine/address_layout.hpp"
#include "simulator/machine/control_flow.hpp"
#include "simulator/machine/instructions/families.hpp"
#include "simulator/machine/program.hpp"

namespace kata::sim {
namespace {

using Home = ptx::Variable::Home;
using Kind = ptx::Operand::Kind;

constexpr bool (*families[])(Decoder&) = {
    decode_move,           decode_load_store, decode_branch,     decode_call,
    decode_barrier,        decode_atomic,     decode_collective, decode_async_copy,
    decode_memory_barrier, decode_stack,      decode_tensor,     decode_compute};

bool has_items(const ptx::Operand& operand) {
  return operand.kind == Kind::group || operand.kind == Kind::pair;
}

}  // namespace

Decoder::Decoder(const ptx::Function& source, Function& function)
    : source_(source), function_(function) {
  temporary();  // The frame pointer.
  carry_ = temporary();
  // The depot comes first, so that the offsets in the debug information are offsets in the frame.
  for (const auto& [name, variable] : source_.scopes[0].variables) {
    if (variable.home != Home::local || !name.starts_with("__local_depot") || !depot_.empty())
      continue;
    depot_ = name;
    place(variable);
  }
  declare_parameters();
  function_.lasting_registers = function_.registers;
}

void Decoder::declare_parameters() {
  if (source_.is_kernel) {
    const std::vector<std::size_t> offsets = parameter_offsets(source_);
    for (std::size_t i = 0; i < source_.parameters.size(); ++i)
      kernel_parameters_[source_.parameters[i].name] = layout::param_base + offsets[i];
    argument_bytes_ = offsets.back();
    return;
  }
  for (const ptx::Variable& variable : source_.parameters) {
    formals_[variable.name] = &variable;
    function_.parameters.push_back(place(variable));
  }
  for (const ptx::Variable& variable : source_.returns) {
    formals_[variable.name] = &variable;
    function_.returns.push_back(place(variable));
  }
}

std::uint32_t Decoder::reserve_local(const ptx::Variable& variable) {
  // A frame past the limit is refused when a thread enters it.
  const std::uint64_t offset = align_up(function_.local_bytes, variable.alignment);
  function_.local_bytes = std::min(align_up(offset + variable.size, 16), 2 * layout::stack_limit);
  return offset;
}

Parameter Decoder::place(const ptx::Variable& variable) {
  const auto [entry, added] = places_.try_emplace(&variable);
  if (!added) return entry->second;
  if (variable.home == Home::local || variable.is_array) {
    entry->second.local_offset = reserve_local(variable);
    entry->second.local_size = std::clamp<std::uint64_t>(variable.size, 1, layout::stack_limit);
  } else {
    entry->second.slot = temporary();
  }
  return entry->second;
}

const Parameter& Decoder::arena() {
  if (!arena_)
    arena_ = {layout::arena_bytes, reserve_local({.size = layout::arena_bytes, .alignment = 16}),
              temporary()};
  return *arena_;
}

const ptx::Operand& Decoder::operand(std::size_t index) const {
  if (index >= operand_count()) refuse();
  return statement_->operands[index];
}

ptx::Type Decoder::type() const {
  if (opcode().types().empty() || opcode().types().back().bits > 64) refuse();
  return opcode().types().back();
}

Space Decoder::space() const {
  for (const std::string& modifier : opcode().modifiers()) {
    if (modifier == "shared" || modifier == "shared::cta") return Space::shared;
    if (modifier.starts_with("shared::")) refuse();
    if (modifier == "global") return Space::global;
    if (modifier == "local") return Space::local;
    if (modifier == "const") return Space::constant;
    if (modifier.starts_with("param")) return Space::param;
  }
  return Space::generic;
}

void Decoder::refuse() const { throw Unsupported("the instruction `" + opcode().text() + "`"); }

Slot Decoder::temporary() { return {function_.registers++}; }

Slot Decoder::constant(std::uint64_t value) {
  const auto [entry, added] = constants_.try_emplace(value);
  if (added) {
    entry->second = {static_cast<std::uint32_t>(function_.constants.size()), 1};
    function_.constants.emplace_back().lanes.fill(value);
  }
  return entry->second;
}

std::pair<const ptx::Variable*, std::uint64_t> Decoder::look_up(std::string_view name) const {
  const std::size_t digits = name.find_last_not_of("0123456789") + 1;
  std::uint64_t number = UINT64_MAX;
  std::from_chars(name.data() + digits, name.data() + name.size(), number);
  for (std::uint32_t scope = statement_->scope;; scope = source_.scopes[scope].parent) {
    const auto& variables = source_.scopes[scope].variables;
    if (const auto it = variables.find(name); it != variables.end() && it->second.range == 0)
      return {&it->second, 0};
    if (const auto it = variables.find(name.substr(0, digits));
        it != variables.end() && number < it->second.range)
      return {&it->second, number};
    if (scope == 0) break;
  }
  if (const auto formal = formals_.find(name); formal != formals_.end()) return {formal->second, 0};
  return {function_.program->find_declaration(name), 0};
}

std::pair<Slot, std::uint64_t> Decoder::evaluate(std::string_view name) {
  Program& program = *function_.program;
  const auto [variable, number] = look_up(name);
  if (variable && variable->home == Home::reg && !formals_.contains(name)) {
    const auto [entry, added] = registers_.try_emplace({variable, number});
    if (added) entry->second = temporary();
    return {entry->second, 0};
  }
  if (variable && variable->home == Home::shared) {
    const std::uint32_t array = program.shared_array(*variable);
    function_.shared_arrays.push_back(array);
    return {constant(layout::shared_address(program.window_of(array))), 0};
  }
  if (variable && variable->home != Home::global && variable->home != Home::constant) {
    const Parameter placed = place(*variable);
    if (placed.local_size > 0) return {frame_pointer, placed.local_offset};
    if (variable->home == Home::reg) return {placed.slot, 0};
    refuse();
  }
  if (const auto parameter = kernel_parameters_.find(name); parameter != kernel_parameters_.end())
    return {constant(parameter->second), 0};
  if (const auto address = program.address_of(name)) return {constant(*address), 0};
  if (name == "WARP_SZ") return {constant(warp_size), 0};
  if (const auto read = make_special_read(name)) return {emit_helper(*read), 0};
  throw Unsupported("`" + std::string(name) + "` in the instruction `" + opcode().text() + "`");
}

Slot Decoder::compute(const char* opcode, std::vector<Slot> sources) {
  Instruction instruction = make_compute(ptx::Opcode(opcode), 1, static_cast<int>(sources.size()));
  instruction.sources = std::move(sources);
  return emit_helper(std::move(instruction));
}

Slot Decoder::source(const ptx::Operand& operand, const ptx::Type& type) {
  if (operand.kind == Kind::group && operand.items.size() == 1)
    return source(operand.items[0], type);
  if (has_items(operand) || operand.kind == Kind::address) refuse();
  if (operand.kind != Kind::name) return constant(ptx::literal_bits(operand, type));
  auto [slot, offset] = evaluate(operand.name);
  offset += operand.value;
  if (offset != 0) slot = compute("add.u64", {slot, constant(offset)});
  return operand.negated ? compute("not.pred", {slot}) : slot;
}

Slot Decoder::result(const ptx::Operand& operand) {
  if (operand.kind == Kind::group && operand.items.size() == 1) return result(operand.items[0]);
  if (operand.name == "_") return temporary();
  const ptx::Variable* variable = look_up(operand.name).first;
  if (operand.kind != Kind::name || variable == nullptr || variable->home != Home::reg) refuse();
  return evaluate(operand.name).first;
}

std::vector<Slot> Decoder::sources(const ptx::Operand& operand, const ptx::Type& type) {
  if (!has_items(operand)) return {source(operand, type)};
  std::vector<Slot> slots;
  for (const ptx::Operand& item : operand.items) slots.push_back(source(item, type));
  if (slots.empty()) refuse();
  return slots;
}

std::vector<Slot> Decoder::results(const ptx::Operand& operand) {
  if (!has_items(operand)) return {result(operand)};
  std::vector<Slot> slots;
  for (const ptx::Operand& item : operand.items) slots.push_back(result(item));
  if (slots.empty()) refuse();
  return slots;
}

Instruction Decoder::access(Handler handler, const ptx::Operand& address, Space space) {
  if (address.kind != Kind::address) refuse();
  const auto [base, offset] =
      address.name.empty() ? std::pair(constant(0), std::uint64_t{0}) : evaluate(address.name);
  Instruction instruction{.execute = handler, .sources = {base}, .space = space};
  instruction.offset = static_cast<std::int64_t>(offset + address.value);
  const ptx::Variable* variable = look_up(address.name).first;
  if (variable && variable->home == Home::shared) instruction.space = Space::shared;
  return instruction;
}

const Parameter* Decoder::find_parameter(std::string_view name) {
  const ptx::Variable* variable = look_up(name).first;
  if (variable == nullptr || variable->home != Home::param) return nullptr;
  place(*variable);
  return &places_.at(variable);
}

std::optional<std::uint64_t> Decoder::find_argument(const ptx::Operand& address, int bytes) const {
  const auto parameter = kernel_parameters_.find(address.name);
  if (parameter == kernel_parameters_.end()) return std::nullopt;
  const std::uint64_t offset = parameter->second - layout::param_base + address.value;
  if (offset > argument_bytes_ || offset + bytes > argument_bytes_) return std::nullopt;
  return offset;
}

bool Decoder::is_predicate(const ptx::Operand& operand) const {
  const ptx::Variable* variable = look_up(operand.name).first;
  return variable != nullptr && variable->type.kind == ptx::Type::Kind::predicate;
}

std::uint64_t Decoder::identify_local(const ptx::Operand& base, const ptx::Operand& offset) {
  if ((base.name != "%SP" && base.name != "%SPL") || offset.kind != Kind::integer) return 0;
  return function_.program->identify_local(depot_, offset.value);
}

std::vector<std::uint32_t> Decoder::targets(const ptx::Operand& label) {
  for (std::uint32_t index = statement_->scope;; index = source_.scopes[index].parent) {
    const ptx::Scope& scope = source_.scopes[index];
    if (const auto table = scope.branch_tables.find(label.name);
        table != scope.branch_tables.end() && label.kind == Kind::name) {
      std::vector<std::uint32_t> all;
      for (const std::string_view name : table->second)
        all.push_back(targets({.kind = Kind::address, .name = name})[0]);
      return all;
    }
    if (const auto found = scope.labels.find(label.name); found != scope.labels.end())
      return {found->second};
    if (index == 0) refuse();
  }
}

void Decoder::emit(Instruction instruction) {
  static const ptx::Opcode no_opcode("mov.b64");
  const bool is_own = !instruction.synthetic;
  instruction.opcode = is_own ? statement_->opcode : &no_opcode;
  instruction.statement = is_own ? statement_ : nullptr;
  instruction.position = position_;
  instruction.in_toolkit = function_.program->is_toolkit_position(position_);
  instruction.guard = guard_;
  instruction.guarded = is_own && !statement_->guard.name.empty();
  instruction.guard_negated = is_own && statement_->guard.negated;
  function_.code.push_back(std::move(instruction));
}

Slot Decoder::emit_helper(Instruction instruction) {
  const Slot slot = temporary();
  instruction.results = {slot};
  instruction.synthetic = true;
  emit(std::move(instruction));
  return slot;
}

void Decoder::decode_statement() {
  // Code that the optimiser moved has no line; its neighbour's is the best guess.
  const ptx::Position& position = function_.program->syntax().positions[statement_->position];
  if (position.line > 0 || position.inlined_at != 0) position_ = statement_->position;
  guard_ = frame_pointer;
  try {
    if (!statement_->guard.name.empty()) guard_ = evaluate(statement_->guard.name).first;
    if (statement_->malformed ||
        std::ranges::none_of(families, [&](auto family) { return family(*this); }))
      refuse();
  } catch (const Unsupported& unsupported) {
    emit(make_unsupported(function_, unsupported.what()));
  }
}

void Decoder::decode_body() {
  std::set<std::uint32_t> jumped_to;
  for (const ptx::Statement& statement : source_.statements) {
    statement_ = &statement;
    const std::string& base = opcode().base();
    if ((base != "bra" && base != "brx") || statement.operands.empty()) continue;
    try {
      for (const std::uint32_t target : targets(statement.operands.back()))
        jumped_to.insert(target);
    } catch (const Unsupported&) {
      continue;  // Decoding the statement reports it.
    }
  }

  std::vector<Instruction>& code = function_.code;
  std::vector<std::uint32_t> first_instruction;
  for (std::uint32_t index = 0; index <= source_.statements.size(); ++index) {
    // Lanes meet only at jumps, so falling into a label has to be one.
    const bool falls_in = code.empty() || code.back().flow == Flow::next || code.back().guarded;
    if (jumped_to.contains(index) && falls_in) emit(make_jump(index));
    first_instruction.push_back(code.size());
    if (index == source_.statements.size()) break;
    statement_ = &source_.statements[index];
    decode_statement();
  }
  emit(make_return());
  for (Instruction& instruction : code)
    for (std::uint32_t& target : instruction.targets) target = first_instruction[target];
}

void decode(const ptx::Function& source, Function& function) {
  function.source = &source;
  Decoder(source, function).decode_body();
  if (source.is_kernel && function.program->syntax().is_debug) mark_bail_outs(function);
  analyse_control_flow(function);
  pack_registers(function);
}

}  // namespace kata::sim
