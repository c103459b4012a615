#include "simulator/machine/decoder.hpp"

#include <algorithm>
#include <charconv>

#include "simulator/machine/address_layout.hpp"
#include "simulator/machine/hopper/shared_addresses.hpp"
#include "simulator/machine/instructions/families.hpp"
#include "simulator/machine/passes/passes.hpp"
#include "simulator/machine/program.hpp"

namespace kata::sim {
namespace {

using Home = ptx::Variable::Home;
using Kind = ptx::Operand::Kind;

constexpr bool (*families[])(Decoder&) = {
    decode_bulk_copy,  decode_cluster,        decode_warpgroup,      decode_tensor_map_edit,
    decode_packed,     decode_move,           decode_load_store,     decode_fence,
    decode_branch,     decode_call,           decode_barrier,        decode_atomic,
    decode_collective, decode_async_copy,     decode_memory_barrier, decode_stack,
    decode_tensor,     decode_texture_lookup, decode_texture_query,  decode_surface,
    decode_compute};

bool has_items(const ptx::Operand& operand) {
  return operand.kind == Kind::group || operand.kind == Kind::pair;
}

}  // namespace

Decoder::Decoder(Function& function) : function_(function), source_(*function.source) {
  carry_ = temporary();
  for (const auto& [name, variable] : source_.scopes[0].variables) {
    if (variable.home != Home::local || !name.starts_with("__local_depot")) continue;
    depot_name_ = name;
    depot_ = *place(variable).area;
    function_.variable_bytes = variable.size;
    break;
  }
  declare_parameters();
}

void Decoder::declare_parameters() {
  if (source_.is_kernel) {
    const std::vector<std::size_t> offsets = parameter_offsets(source_);
    for (std::size_t i = 0; i < source_.parameters.size(); ++i)
      kernel_parameters_[source_.parameters[i].name] = layout::param_base + offsets[i];
    argument_bytes_ = offsets.back();
    return;
  }
  const auto declare = [&](const ptx::Variable& variable, std::vector<Slot>& registers) {
    formals_[variable.name] = &variable;
    const Passed& placed = place(variable);
    if (!placed.area) registers.push_back(placed.slot);
    return placed.area;
  };
  for (const ptx::Variable& variable : source_.parameters)
    if (function_.signature.arguments.emplace_back(declare(variable, received_)))
      own_areas_.pop_back();
  for (const ptx::Variable& variable : source_.returns)
    function_.signature.returns.push_back(declare(variable, returned_));
}

LocalArea Decoder::reserve_local(const ptx::Variable& variable) {
  // A frame past the limit is refused when a thread enters it.
  const std::uint64_t start = align_up(body_.local_bytes, variable.alignment);
  const std::uint64_t bytes =
      align_up(std::clamp<std::uint64_t>(variable.size, 1, 2 * layout::stack_limit), 4);
  body_.local_bytes = std::min(align_up(start + bytes, 16), 4 * layout::stack_limit);
  return own_areas_.emplace_back(LocalArea{body_.areas++, static_cast<std::uint32_t>(start),
                                           static_cast<std::uint32_t>(bytes)});
}

const Passed& Decoder::place(const ptx::Variable& variable) {
  const auto [entry, added] = places_.try_emplace(&variable);
  if (!added) return entry->second;
  if (variable.home == Home::local || variable.is_array)
    entry->second.area = reserve_local(variable);
  else
    entry->second.slot = temporary(variable.type.bits);
  return entry->second;
}

const Passed& Decoder::arena() {
  if (!arena_)
    arena_ = {reserve_local({.size = layout::arena_bytes, .alignment = 16}), temporary()};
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

bool Decoder::take(std::string_view modifier) {
  const auto found = std::ranges::find(modifiers_, modifier);
  if (found == modifiers_.end()) return false;
  modifiers_.erase(found);
  return true;
}

std::optional<std::size_t> Decoder::take_one_of(std::initializer_list<std::string_view> modifiers) {
  for (const std::string_view& modifier : modifiers)
    if (take(modifier)) return &modifier - modifiers.begin();
  return std::nullopt;
}

Space Decoder::take_space() {
  if (take_one_of({"shared", "shared::cta", "shared::cluster"})) return Space::shared;
  if (take("global")) return Space::global;
  if (take("local")) return Space::local;
  if (take("const")) return Space::constant;
  return take_one_of({"param", "param::entry", "param::func"}) ? Space::param : Space::generic;
}

Ordering Decoder::take_ordering() {
  enum : std::uint8_t { release, acq_rel, acquire, relaxed, is_volatile, weak };
  enum : std::uint8_t { cta, sys, gpu };
  const std::size_t semantics =
      take_one_of({"release", "acq_rel", "acquire", "relaxed", "volatile", "weak"}).value_or(weak);
  const std::size_t scope = take_one_of({"cta", "sys", "gpu", "cluster"}).value_or(gpu);
  return {.is_volatile = semantics == is_volatile,
          .strong = semantics <= relaxed,
          .is_relaxed = semantics == relaxed,
          .releases = semantics <= acq_rel,
          .block_scope = scope == cta,
          .system_scope = scope == sys};
}

void Decoder::take_cache_hints() {
  take_one_of({"ca", "cg", "cs", "lu", "cv", "wb", "wt"});
  take_one_of({"L1::evict_normal", "L1::evict_unchanged", "L1::evict_first", "L1::evict_last",
               "L1::no_allocate"});
  take_one_of({"L2::evict_normal", "L2::evict_unchanged", "L2::evict_first", "L2::evict_last"});
  take_one_of({"L2::64B", "L2::128B", "L2::256B"});
  take("L2::cache_hint");
}

void Decoder::refuse() const { throw Unsupported("the instruction `" + opcode().text() + "`"); }

Slot Decoder::temporary(int bits) {
  bits_.push_back(bits);
  return body_.new_register();
}

std::optional<std::uint64_t> Decoder::value_of(Slot slot) const {
  return slot.is_constant ? std::optional(body_.constants[slot.index]) : std::nullopt;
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

Slot Decoder::evaluate(std::string_view name) {
  Program& program = *function_.program;
  const auto [variable, number] = look_up(name);
  if (variable && variable->home == Home::reg && !formals_.contains(name)) {
    const auto [entry, added] = registers_.try_emplace({variable, number});
    if (added) entry->second = temporary(variable->type.bits);
    return entry->second;
  }
  if (variable && variable->home == Home::shared) {
    const std::uint32_t array = program.shared_array(*variable);
    function_.shared_arrays.insert(array);
    return shared_address_of(*this, program.window_of(array));
  }
  if (variable && variable->home != Home::global && variable->home != Home::constant) {
    const Passed& placed = place(*variable);
    if (placed.area) return emit_helper(make_local_address({*placed.area}));
    if (variable->home == Home::reg) return placed.slot;
    refuse();
  }
  if (const auto parameter = kernel_parameters_.find(name); parameter != kernel_parameters_.end())
    return constant(parameter->second);
  if (const auto address = program.address_of(name)) return constant(*address);
  if (name == "WARP_SZ") return constant(warp_size);
  if (name == "%reserved_smem_offset_1") return shared_address_of(*this, layout::reserved_window);
  if (const auto read = make_special_read(name)) return emit_helper(*read);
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
  Slot slot = evaluate(operand.name);
  if (operand.value != 0) slot = compute("add.u64", {slot, constant(operand.value)});
  return operand.negated ? compute("not.pred", {slot}) : slot;
}

Slot Decoder::result(const ptx::Operand& operand) {
  if (operand.kind == Kind::group && operand.items.size() == 1) return result(operand.items[0]);
  if (operand.name == "_") return temporary();
  const ptx::Variable* variable = look_up(operand.name).first;
  if (operand.kind != Kind::name || variable == nullptr || variable->home != Home::reg) refuse();
  return evaluate(operand.name);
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
  const ptx::Variable* variable = look_up(address.name).first;
  if (variable && variable->home == Home::shared) space = Space::shared;
  Slot base = address.name.empty() ? constant(0) : evaluate(address.name);
  if (space != Space::shared && bits_of(base) < 64) base = compute("cvt.u64.u32", {base});
  return {.execute = handler,
          .sources = {base},
          .memory = {static_cast<std::int64_t>(address.value), space}};
}

const Passed* Decoder::find_parameter(std::string_view name) {
  const ptx::Variable* variable = look_up(name).first;
  if (variable == nullptr || variable->home != Home::param) return nullptr;
  return &place(*variable);
}

std::optional<std::uint32_t> Decoder::find_argument(const ptx::Operand& address, int bytes) const {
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

std::optional<LocalPlace> Decoder::identify_local(const ptx::Operand& base,
                                                  const ptx::Operand& offset) {
  if ((base.name != "%SP" && base.name != "%SPL") || offset.kind != Kind::integer) return {};
  const std::uint32_t variable =
      function_.program->identify_local(source_, depot_name_, offset.value);
  if (variable == 0) return {};
  return LocalPlace{depot_, variable, static_cast<std::uint32_t>(offset.value)};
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
  const bool is_own = !instruction.synthetic;
  instruction.opcode = is_own ? statement_->opcode : &synthetic_opcode();
  instruction.whence = {&source_, statement_, position_};
  instruction.in_toolkit = function_.program->is_toolkit_position(position_);
  if (is_own) instruction.guard = guard_;
  body_.code.push_back(std::move(instruction));
}

Slot Decoder::emit_helper(Instruction instruction) {
  const Slot slot = temporary();
  instruction.results = {slot};
  instruction.synthetic = true;
  emit(std::move(instruction));
  return slot;
}

/// Adds zero times each, so that the result is undefined if they are, whichever way it was found.
void Decoder::tie_result_to_arguments() {
  const Slot result = returned_[0];
  const bool is_wide = source_.returns[0].type.bits > 32;
  for (const Slot argument : received_) {
    const Slot sum =
        compute(is_wide ? "mad.wide.u32" : "mad.lo.u32", {argument, constant(0), result});
    Instruction move = make_move(result, sum, is_wide);
    move.synthetic = true;
    emit(std::move(move));
  }
}

void Decoder::decode_statement() {
  // Code that the optimiser moved has no line; its neighbour's is the best guess.
  const ptx::Position& position = function_.program->syntax().positions[statement_->position];
  if (position.line > 0 || position.inlined_at != 0) position_ = statement_->position;
  modifiers_.assign(opcode().modifiers().begin(), opcode().modifiers().end());
  guard_.reset();
  const std::size_t before = body_.code.size();
  try {
    if (const ptx::Operand& guard = statement_->guard; !guard.name.empty())
      guard_ = {evaluate(guard.name), guard.negated, is_branching_maths_};
    if (is_branching_maths_ && opcode().base() == "ret") tie_result_to_arguments();
    if (statement_->malformed ||
        std::ranges::none_of(families, [&](auto family) { return family(*this); }) ||
        !modifiers_.empty())
      refuse();
  } catch (const Unsupported& unsupported) {
    body_.code.resize(before);
    emit(make_unsupported(unsupported.what()));
  }
}

std::vector<bool> Decoder::find_labels() {
  std::vector<bool> jumped_to(source_.statements.size() + 1);
  for (const ptx::Statement& statement : source_.statements) {
    statement_ = &statement;
    if (!opcode().is_any({"bra", "brx"}) || statement.operands.empty()) continue;
    try {
      for (const std::uint32_t target : targets(statement.operands.back()))
        jumped_to[target] = true;
    } catch (const Unsupported&) {
      continue;  // Decoding the statement reports it.
    }
  }
  statement_ = nullptr;
  return jumped_to;
}

Body Decoder::decode_body() {
  const std::vector<bool> jumped_to = find_labels();
  std::vector<Instruction>& code = body_.code;
  // A fault in entering the function is shown at its first line.
  for (const ptx::Statement& statement : source_.statements)
    if ((position_ = statement.position) != 0) break;
  is_branching_maths_ =
      function_.program->syntax().is_debug && position_ == 0 && returned_.size() == 1 &&
      std::ranges::any_of(source_.statements, [](const ptx::Statement& statement) {
        return !statement.guard.name.empty();
      });
  emit(make_receive(received_));
  std::vector<std::uint32_t> first_instruction;
  for (std::uint32_t index = 0; index <= source_.statements.size(); ++index) {
    // Lanes meet only at jumps, so falling into a label has to be one.
    const bool falls_in = code.back().flow == Flow::next || code.back().guard;
    if (jumped_to[index] && falls_in) emit(make_jump(index));
    first_instruction.push_back(code.size());
    if (index == source_.statements.size()) break;
    statement_ = &source_.statements[index];
    decode_statement();
  }
  emit(make_return(returned_));
  for (Instruction& instruction : code)
    for (std::uint32_t& target : instruction.targets) target = first_instruction[target];
  unset_on_entry(body_, own_areas_);
  return std::move(body_);
}

}  // namespace kata::sim
