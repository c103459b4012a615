/// @file
/// One PTX module, loaded: its variables have addresses, and its functions are decoded on demand.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "simulator/machine/inlining.hpp"
#include "simulator/machine/instruction.hpp"
#include "simulator/machine/launch.hpp"
#include "simulator/ptx/debug_info.hpp"
#include "simulator/ptx/syntax.hpp"

namespace kata::sim {

struct SharedArray {
  std::string name;
  std::uint32_t window = 0, size = 0, alignment = 1;
  std::uint32_t offset = 0;           ///< In a kernel's packed shared memory.
  const char* declared_at = nullptr;  ///< In the module's text.
  bool is_array = true;
};

struct Kernel {
  KernelInfo info;
  const Function* entry = nullptr;
  std::vector<SharedArray> shared_arrays;  ///< The dynamic one comes last, with no size yet.
  bool writes_anywhere = false;            ///< Whatever Function::written_arguments says.
};

/// Gives a function the same address in both of its builds.
class FunctionTable {
 public:
  std::uint64_t address_of(std::string_view name);
  /// Empty if no function has that address.
  [[nodiscard]] std::string_view name_at(std::uint64_t address) const;

 private:
  std::map<std::string, std::uint64_t, std::less<>> addresses_;
  std::vector<std::string_view> names_;
};

class Program {
 public:
  /// A variable lives in `placed` if that names it. Otherwise it shares its region with an
  /// identical variable of `twin`, the same source's other build, or gets a new one.
  Program(std::shared_ptr<const ptx::Module> syntax, AddressSpace& memory, FunctionTable& functions,
          int device, const std::map<std::string, Region*>& placed, const Program* twin);

  [[nodiscard]] const ptx::Module& syntax() const { return *syntax_; }
  /// For a trace: its functions are not simplified, so that every variable keeps its registers.
  void keep_as_written() { is_kept_as_written_ = true; }
  [[nodiscard]] bool is_kept_as_written() const { return is_kept_as_written_; }
  [[nodiscard]] Region* find_variable(std::string_view symbol) const;
  /// Decodes it and all that it can call. Null if there is none.
  const Kernel* find_kernel(std::string_view symbol);
  /// The decoded function that a pointer means, or null.
  [[nodiscard]] Function* function_at(std::uint64_t address) const;
  /// Innermost first, through inlining.
  std::vector<events::SourceLine> frames(const Instruction& instruction);
  /// Whether its line, or that of a call around it, is in a file with such a name. Any thread may
  /// ask.
  [[nodiscard]] bool comes_from(std::string_view file, const Instruction& instruction) const;
  [[nodiscard]] const ptx::LocalVariable* local_variable(std::uint64_t id) const {
    return id - 1 < local_variables_.size() ? local_variables_[id - 1] : nullptr;
  }

  // For the decoder.
  /// Not decoded yet, perhaps. Null if the module has no body for it.
  Function* declare_function(std::string_view name);
  /// Of a global or constant variable, or of a function.
  std::optional<std::uint64_t> address_of(std::string_view symbol);
  [[nodiscard]] const ptx::Variable* find_declaration(std::string_view symbol) const;
  /// The index of a shared variable, which gets a window when it is first named.
  std::uint32_t shared_array(const ptx::Variable& variable);
  [[nodiscard]] std::uint32_t window_of(std::uint32_t array) const { return shared_[array].window; }
  /// An id for local_variable(), or zero if no variable is known to start there.
  std::uint64_t identify_local(const ptx::Function& function, std::string_view depot,
                               std::uint64_t offset);
  /// Whether some array has rows of this many bytes, with elements of that size.
  [[nodiscard]] bool has_rows(std::uint64_t row_bytes, std::uint64_t element_bytes) const {
    return debug_info_.rows.contains({row_bytes, element_bytes});
  }
  /// An id for what `alloca` returns.
  std::uint64_t identify_allocation(std::uint64_t size);
  [[nodiscard]] bool is_toolkit_position(std::uint32_t position) const;
  /// Whether the program's own source, and not a toolkit header, declares this local variable.
  [[nodiscard]] bool declares_local(std::uint64_t id) const;

 private:
  [[nodiscard]] bool is_own_file(std::uint32_t file) const;
  std::vector<std::byte> initial_bytes(const ptx::Variable& variable);
  std::uint64_t identify(const ptx::LocalVariable& variable);
  void add_frames(const Whence& whence, std::vector<events::SourceLine>& lines);
  std::vector<const Function*> decode_reachable(Function& entry);

  std::shared_ptr<const ptx::Module> syntax_;
  bool is_kept_as_written_ = false;
  FunctionTable& table_;
  std::unordered_map<std::string_view, const ptx::Variable*> declarations_;
  std::unordered_map<std::string_view, Region*> variables_;
  std::unordered_map<std::string_view, std::unique_ptr<Function>> functions_;
  std::vector<Function*> address_taken_;
  std::unordered_map<std::string_view, Kernel> kernels_;
  std::vector<SharedArray> shared_;
  std::unordered_map<const ptx::Variable*, std::uint32_t> shared_indices_;
  ptx::DebugInfo debug_info_;
  Inlining inlining_;
  std::map<std::uint64_t, ptx::LocalVariable> allocations_;  ///< By size.
  std::vector<const ptx::LocalVariable*> local_variables_;
  std::map<std::uint32_t, bool> toolkit_files_;
};

/// Of a kernel's parameters in parameter memory, and then of their end.
std::vector<std::size_t> parameter_offsets(const ptx::Function& kernel);

}  // namespace kata::sim
