#include "simulator/machine/program.hpp"

#include <algorithm>
#include <cstring>
#include <set>

#include "simulator/machine/address_layout.hpp"
#include "simulator/machine/conduct.hpp"
#include "simulator/machine/hopper/shared_addresses.hpp"
#include "simulator/machine/names.hpp"
#include "simulator/machine/passes/passes.hpp"
#include "simulator/ptx/lexer.hpp"

namespace kata::sim {
namespace {

using Home = ptx::Variable::Home;

constexpr std::uint64_t function_spacing = 16;
constexpr std::uint64_t largest_variable = std::uint64_t{1} << 31;

bool same_initializers(const ptx::Variable& a, const ptx::Variable& b) {
  return std::ranges::equal(a.initializers, b.initializers, [](const auto& x, const auto& y) {
    return x.value.name == y.value.name && x.value.value == y.value.value;
  });
}

}  // namespace

std::uint64_t FunctionTable::address_of(std::string_view name) {
  const auto [entry, added] =
      addresses_.emplace(name, layout::function_base + function_spacing * names_.size());
  if (added) names_.push_back(entry->first);
  return entry->second;
}

std::string_view FunctionTable::name_at(std::uint64_t address) const {
  const std::uint64_t index = (address - layout::function_base) / function_spacing;
  return index < names_.size() ? names_[index] : std::string_view();
}

std::vector<std::size_t> parameter_offsets(const ptx::Function& kernel) {
  std::vector<std::size_t> offsets{0};
  for (const ptx::Variable& parameter : kernel.parameters) {
    offsets.back() = align_up(offsets.back(), parameter.alignment);
    offsets.push_back(offsets.back() + parameter.size);
  }
  return offsets;
}

Program::Program(std::shared_ptr<const ptx::Module> syntax, AddressSpace& memory,
                 FunctionTable& functions, int device, const std::map<std::string, Region*>& placed,
                 const Program* twin)
    : syntax_(std::move(syntax)), table_(functions), debug_info_(ptx::read_debug_info(*syntax_)) {
  for (const auto& [index, path] : syntax_->files) toolkit_files_[index] = is_toolkit_file(path);

  std::vector<const ptx::Variable*> to_initialize;
  for (const ptx::Variable& variable : syntax_->variables) {
    declarations_[variable.name] = &variable;
    if (variable.is_extern || (variable.home != Home::global && variable.home != Home::constant))
      continue;
    if (variable.size > largest_variable)
      throw ptx::SyntaxError("a variable of more than 2 GiB, " + variable_name(variable.name));
    const ptx::Variable* other = twin ? twin->find_declaration(variable.name) : nullptr;
    Region*& region = variables_[variable.name];
    if (other && other->size == variable.size && same_initializers(*other, variable))
      region = twin->find_variable(variable.name);
    if (region != nullptr) continue;

    const auto home = placed.find(std::string(variable.name));
    if (home != placed.end()) {
      region = home->second;
      if (device != 0) continue;
    } else {
      region = &memory.allocate(variable.size, Region::Kind::variable);
      region->space = variable.home == Home::constant ? Space::constant : Space::global;
      region->device = device;
    }
    region->name = variable_name(variable.name);
    region->is_array = variable.is_array;
    region->is_variable = true;
    to_initialize.push_back(&variable);
  }

  // An initializer may hold the address of a later variable.
  for (const ptx::Variable* variable : to_initialize) {
    Region& region = *variables_.at(variable->name);
    const std::vector<std::byte> bytes = initial_bytes(*variable);
    std::copy_n(bytes.begin(), std::min(bytes.size(), region.size), region.data);
    region.states->fill(0, region.size, byte_defined);
  }
  // Even a variable that the twin initialized makes its functions callable through a pointer.
  for (const ptx::Variable& variable : syntax_->variables)
    for (const ptx::Initializer& initializer : variable.initializers)
      if (!initializer.value.name.empty()) address_of(initializer.value.name);
}

std::vector<std::byte> Program::initial_bytes(const ptx::Variable& variable) {
  std::vector<std::byte> bytes;
  for (const auto& [value, byte] : variable.initializers) {
    std::uint64_t bits = value.name.empty() ? ptx::literal_bits(value, variable.type)
                                            : address_of(value.name).value_or(0) + value.value;
    if (byte >= 0) bits >>= 8 * byte;
    for (int i = 0; i < variable.type.bytes(); ++i, bits >>= 8)
      bytes.push_back(static_cast<std::byte>(bits));
  }
  return bytes;
}

Region* Program::find_variable(std::string_view symbol) const {
  const auto found = variables_.find(symbol);
  return found == variables_.end() ? nullptr : found->second;
}

const ptx::Variable* Program::find_declaration(std::string_view symbol) const {
  const auto found = declarations_.find(symbol);
  return found == declarations_.end() ? nullptr : found->second;
}

Function* Program::declare_function(std::string_view name) {
  const auto source = syntax_->functions.find(name);
  if (source == syntax_->functions.end() || !source->second.has_body) return nullptr;
  std::unique_ptr<Function>& function = functions_[source->first];
  if (!function) function = std::make_unique<Function>(Function{this, &source->second});
  return function.get();
}

std::optional<std::uint64_t> Program::address_of(std::string_view symbol) {
  if (const Region* region = find_variable(symbol)) return region->address;
  if (!syntax_->functions.contains(symbol)) return std::nullopt;
  Function* function = declare_function(symbol);
  if (function && std::ranges::count(address_taken_, function) == 0)
    address_taken_.push_back(function);
  return table_.address_of(symbol);
}

Function* Program::function_at(std::uint64_t address) const {
  const auto found = functions_.find(table_.name_at(address));
  return found == functions_.end() || found->second->code.empty() ? nullptr : found->second.get();
}

std::uint32_t Program::shared_array(const ptx::Variable& variable) {
  const auto [entry, added] = shared_indices_.emplace(&variable, shared_.size());
  if (added) {
    // Windows repeat only in a module with thousands of arrays, and a kernel's own are neighbours.
    const std::uint32_t own = layout::first_array_window +
                              entry->second % (layout::shared_windows - layout::first_array_window);
    shared_.push_back(
        {variable_name(variable.name), variable.is_extern ? layout::dynamic_window : own,
         static_cast<std::uint32_t>(variable.size), static_cast<std::uint32_t>(variable.alignment),
         0, variable.name.data(), variable.is_array});
  }
  return entry->second;
}

std::uint64_t Program::identify_local(const ptx::Function& function, std::string_view depot,
                                      std::uint64_t offset) {
  const auto found = debug_info_.variables.find({depot, offset});
  if (found == debug_info_.variables.end()) return 0;
  if (!function.is_kernel && is_own_file(found->second.file)) found->second.owner = &function;
  return identify(found->second);
}

std::uint64_t Program::identify_allocation(std::uint64_t size) {
  return identify(allocations_.try_emplace(size, ptx::LocalVariable{"alloca", size}).first->second);
}

std::uint64_t Program::identify(const ptx::LocalVariable& variable) {
  // One variable keeps one id, or two pointers into it would not compare.
  const auto known = std::find(local_variables_.rbegin(), local_variables_.rend(), &variable);
  if (known != local_variables_.rend()) return local_variables_.rend() - known;
  if (local_variables_.size() + 1 == layout::local_variables) return 0;
  local_variables_.push_back(&variable);
  return local_variables_.size();
}

bool Program::is_own_file(std::uint32_t file) const {
  const auto found = toolkit_files_.find(file);
  return found != toolkit_files_.end() && !found->second;
}

bool Program::is_toolkit_position(std::uint32_t position) const {
  return !is_own_file(syntax_->positions[position].file);
}

bool Program::declares_local(std::uint64_t id) const {
  const ptx::LocalVariable* variable = local_variable(id);
  return variable != nullptr && is_own_file(variable->file);
}

void Program::add_frames(const Whence& whence, std::vector<events::SourceLine>& lines) {
  const auto add = [&](std::uint32_t file, std::uint32_t line) {
    if (line > 0 && syntax_->files.contains(file))
      lines.push_back({syntax_->files.at(file), static_cast<int>(line)});
  };
  for (std::uint32_t at = whence.position; at != 0; at = syntax_->positions[at].inlined_at)
    add(syntax_->positions[at].file, syntax_->positions[at].line);
  if (syntax_->is_debug && whence.statement != nullptr)
    for (const ptx::InlinedCall* call :
         inlining_.calls_around(debug_info_, *whence.function, *whence.statement))
      add(call->file, call->line);
}

std::vector<events::SourceLine> Program::frames(const Instruction& instruction) {
  std::vector<const Whence*> chain;
  for (const InlinedAt* at = instruction.inlined_at.get(); at != nullptr; at = at->inner.get())
    chain.push_back(&at->call);
  std::vector<events::SourceLine> lines;
  add_frames(instruction.whence, lines);
  for (auto call = chain.rbegin(); call != chain.rend(); ++call) add_frames(**call, lines);
  return lines;
}

bool Program::comes_from(std::string_view file, const Instruction& instruction) const {
  const auto is_there = [&](const Whence& whence) {
    for (std::uint32_t at = whence.position; at != 0; at = syntax_->positions[at].inlined_at) {
      const auto path = syntax_->files.find(syntax_->positions[at].file);
      if (path != syntax_->files.end() && path->second.find(file) != std::string::npos) return true;
    }
    return false;
  };
  for (const InlinedAt* at = instruction.inlined_at.get(); at != nullptr; at = at->inner.get())
    if (is_there(at->call)) return true;
  return is_there(instruction.whence);
}

std::vector<const Function*> Program::decode_reachable(Function& entry) {
  std::vector<Function*> reached{&entry};
  std::set<Function*> seen{&entry};
  const auto reach = [&](Function* callee) {
    if (seen.insert(callee).second) reached.push_back(callee);
  };
  bool indirect = false;
  for (std::size_t next = 0; next < reached.size(); ++next) {
    Function& function = *reached[next];
    prepare(function);
    if (function.code.empty()) finish(function);
    for (const Instruction& instruction : function.code) {
      if (instruction.role != Role::call) continue;
      if (Function* callee = instruction.as<Call>().callee) {
        reach(callee);
      } else if (!std::exchange(indirect, true)) {
        // Another kernel may have taken the address that this one calls.
        for (const auto& [name, source] : syntax_->functions)
          for (const ptx::Statement& statement : source.statements)
            if (statement.opcode->base() == "mov" && statement.operands.size() == 2)
              address_of(statement.operands[1].name);
      }
    }
    if (!indirect) continue;
    for (Function* callee : address_taken_)
      if (!callee->source->is_kernel) reach(callee);
  }
  return {reached.begin(), reached.end()};
}

const Kernel* Program::find_kernel(std::string_view symbol) {
  if (const auto known = kernels_.find(symbol); known != kernels_.end()) return &known->second;
  Function* entry = declare_function(symbol);
  if (entry == nullptr || !syntax_->functions.at(symbol).is_kernel) return nullptr;
  const ptx::Function& source = syntax_->functions.at(symbol);

  std::map<const char*, std::uint32_t> arrays;  // ptxas packs them in the order of declaration.
  const std::vector<const Function*> reachable = decode_reachable(*entry);
  for (const Function* function : reachable)
    for (const std::uint32_t index : function->shared_arrays)
      arrays[shared_[index].declared_at] = index;

  Kernel kernel{.entry = entry};
  kernel.writes_anywhere =
      std::any_of(reachable.begin() + 1, reachable.end(),
                  [](const Function* callee) { return !callee->written_arguments; });
  SharedArray dynamic{.window = layout::dynamic_window};
  std::uint32_t packed = 0;
  for (const auto& [declared_at, index] : arrays) {
    SharedArray array = shared_[index];
    if (array.window == layout::dynamic_window) {
      if (dynamic.name.empty()) dynamic = array;
      dynamic.alignment = std::max(dynamic.alignment, array.alignment);
      continue;
    }
    array.offset = align_up(packed, array.alignment);
    packed = array.offset + array.size;
    kernel.shared_arrays.push_back(array);
  }
  kernel.shared_arrays.push_back({"cooperative groups' scratch", layout::reserved_window,
                                  layout::reserved_shared_bytes, 16,
                                  static_cast<std::uint32_t>(align_up(packed, 16))});
  dynamic.offset = align_up(packed, 16) + layout::reserved_shared_bytes;
  if (has_real_shared_addresses(syntax_->capability))
    dynamic.offset = align_up(dynamic.offset, dynamic.alignment);
  kernel.shared_arrays.push_back(dynamic);

  KernelInfo& info = kernel.info;
  info.symbol = symbol;
  info.name = kernel_name(symbol);
  for (const ptx::Variable& parameter : source.parameters)
    info.parameter_sizes.push_back(parameter.size);
  info.parameter_offsets = parameter_offsets(source);
  info.static_shared_bytes = packed;
  info.local_bytes = entry->variable_bytes;
  info.conduct = conduct_of(reachable);
  info.conduct.aliases_dynamic_shared =
      std::ranges::count_if(arrays, [&](const auto& array) {
        return shared_[array.second].window == layout::dynamic_window;
      }) > 1;
  info.max_threads = source.max_threads;
  info.capability = syntax_->capability;
  info.cluster = source.cluster;
  info.needs_cluster = source.needs_cluster;
  info.max_cluster_blocks = source.max_cluster_blocks;
  const auto is_own = [&](const ptx::Statement& statement) {
    std::uint32_t outermost = statement.position;
    while (syntax_->positions[outermost].inlined_at != 0)
      outermost = syntax_->positions[outermost].inlined_at;
    return syntax_->positions[outermost].line > 0 && !is_toolkit_position(outermost);
  };
  info.from_toolkit = std::ranges::none_of(source.statements, is_own) && !syntax_->files.empty();
  return &(kernels_[source.name] = std::move(kernel));
}

}  // namespace kata::sim
