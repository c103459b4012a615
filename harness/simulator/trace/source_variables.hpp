/// @file
/// The variables of the student's source: their types, and the registers that hold them.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "simulator/ptx/dwarf.hpp"
#include "simulator/trace/data_type.hpp"

namespace kata::sim::trace {

/// Statements of a function.
struct Stretch {
  std::uint32_t first = 0, end = UINT32_MAX;

  [[nodiscard]] bool holds(std::uint32_t statement) const {
    return first <= statement && statement < end;
  }
};

struct SourceVariable {
  std::string name;
  const DataType* type = nullptr;
  Stretch scope;
  std::string_view symbol;  ///< Of a kernel's parameter, or of a variable outside any thread.
  std::optional<std::uint64_t> depot_offset;
  std::string only_register;  ///< If it is given a value once, as it comes into being.
  bool is_parameter = false;
  std::vector<std::pair<Stretch, std::string>> registers;

  /// Whether that statement gives it a value by writing that register.
  [[nodiscard]] bool is_set_by(const ptx::Function& function, std::uint32_t statement,
                               std::string_view written) const;
};

class SourceVariables {
 public:
  explicit SourceVariables(const ptx::Module& module);

  /// With those of the functions that were inlined into it, but none of the toolkit's.
  const std::vector<SourceVariable>& of(const ptx::Function& function);
  /// Those in shared, global or constant memory.
  [[nodiscard]] const std::vector<SourceVariable>& statics() const { return statics_; }

 private:
  using Labels = std::map<std::string_view, std::uint32_t>;
  struct Unit {
    ptx::dwarf::Entries entries;
    std::map<std::uint64_t, std::vector<ptx::dwarf::Residence>> lists;
    std::multimap<std::uint64_t, std::uint64_t> children;
    std::map<std::uint64_t, DataType> types;
  };

  const DataType& type_at(Unit& unit, std::uint64_t offset);
  void fill_array(Unit& unit, std::uint64_t offset, DataType& type);
  void fill_record(Unit& unit, std::uint64_t offset, DataType& type);
  void collect(Unit& unit, std::uint64_t parent, const Labels& labels, Stretch scope,
               std::vector<SourceVariable>& found);

  std::deque<Unit> units_;
  std::deque<DataType> rows_;
  std::map<std::uint32_t, bool> is_own_file_;
  /// By the label at which each begins.
  std::map<std::string_view, std::pair<Unit*, std::uint64_t>> functions_;
  std::map<const ptx::Function*, std::vector<SourceVariable>> variables_;
  std::vector<SourceVariable> statics_;
};

}  // namespace kata::sim::trace
