#include "simulator/ptx/debug_info.hpp"

#include "simulator/ptx/dwarf.hpp"

namespace kata::sim::ptx {
namespace {

using namespace dwarf;

/// Through any `const`, `volatile` and typedef.
bool is_array(const Entries& entries, std::uint64_t type) {
  for (int depth = 0; depth < 64 && entries.contains(type); ++depth) {
    const Entry& entry = entries.at(type);
    if (entry.tag == tag_array) return true;
    if (entry.tag == tag_pointer || entry.tag == tag_reference) break;
    type = entry.type;
  }
  return false;
}

/// Each side of an array makes rows but the first. That does too, if the array is itself the
/// element of a pointer or of another array.
void add_rows(const Entries& entries, DebugInfo& found) {
  std::set<std::uint64_t> elements;
  std::map<std::uint64_t, std::vector<std::uint64_t>> sides;
  for (const auto& [offset, entry] : entries) {
    if (entry.tag == tag_array || entry.tag == tag_pointer) elements.insert(entry.type);
    if (entry.tag == tag_subrange && entry.parent != 0)
      sides[entry.parent].push_back(entry.elements);
  }
  for (const auto& [array, lengths] : sides) {
    std::uint64_t bytes = size_of(entries, entries.at(array).type);
    const std::size_t first = elements.contains(array) ? 0 : 1;
    for (std::size_t side = lengths.size(); side-- > first; bytes *= lengths[side])
      found.rows.emplace(bytes * lengths[side], bytes);
  }
}

void read_unit(const Unit& unit, DebugInfo& found) {
  const Entries entries = read_entries(unit);
  add_rows(entries, found);
  for (const auto& [offset, entry] : entries) {
    if (entry.tag == tag_inlined) found.inlined_calls.push_back(entry.call);
    if ((entry.tag != tag_variable && entry.tag != tag_parameter) || !entry.depot_offset) continue;
    const Entry& declared = entries.contains(entry.origin) ? entries.at(entry.origin) : entry;
    const std::uint64_t size = size_of(entries, declared.type);
    if (size == 0) continue;
    LocalVariable& variable = found.variables[{entry.symbol, *entry.depot_offset}];
    if (std::pair(size, declared.name) > std::pair(variable.size, variable.name))
      variable = {declared.name, size, declared.file, is_array(entries, declared.type)};
  }
}

}  // namespace

DebugInfo read_debug_info(const Module& module) {
  DebugInfo found;
  for (const Unit& unit : module.units) read_unit(unit, found);
  return found;
}

}  // namespace kata::sim::ptx
