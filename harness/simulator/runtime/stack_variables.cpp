#include "simulator/runtime/stack_variables.hpp"

#include <elf.h>
#include <link.h>
#include <unwind.h>

#include <cstring>
#include <fstream>
#include <map>
#include <sstream>
#include <string_view>

#include "simulator/ptx/dwarf.hpp"
#include "simulator/ptx/lexer.hpp"

namespace kata::sim::runtime {
namespace {

/// By the function's address: each variable's start and end, from the frame's canonical address.
using FrameLayouts = std::multimap<std::uint64_t, std::pair<std::int64_t, std::int64_t>>;

template <class Record>
Record record_at(std::string_view file, std::uint64_t offset) {
  Record record{};
  file.copy(reinterpret_cast<char*>(&record), sizeof record, offset);
  return record;
}

/// Empty if there is none, or if it is compressed.
std::string_view section_named(std::string_view file, std::string_view name) {
  const auto header = record_at<Elf64_Ehdr>(file, 0);
  const auto section = [&](std::size_t index) {
    return record_at<Elf64_Shdr>(file, header.e_shoff + index * sizeof(Elf64_Shdr));
  };
  for (std::size_t index = 0; index < header.e_shnum; ++index) {
    const Elf64_Shdr found = section(index);
    if (name == &file[section(header.e_shstrndx).sh_offset + found.sh_name] &&
        (found.sh_flags & SHF_COMPRESSED) == 0)
      return file.substr(found.sh_offset, found.sh_size);
  }
  return {};
}

void add_layouts(const ptx::dwarf::Entries& entries, FrameLayouts& layouts) {
  for (const auto& [offset, entry] : entries) {
    if (!entry.frame_offset) continue;
    const ptx::dwarf::Entry* function = &entry;
    while (function->tag != ptx::dwarf::tag_function && function->parent != 0)
      function = &entries.at(function->parent);
    const auto& declared = entries.contains(entry.origin) ? entries.at(entry.origin) : entry;
    const auto size = static_cast<std::int64_t>(ptx::dwarf::size_of(entries, declared.type));
    layouts.emplace(_r_debug.r_map->l_addr + function->address,
                    std::pair(*entry.frame_offset, *entry.frame_offset + size));
  }
}

FrameLayouts read_layouts() try {
  std::ostringstream contents;
  contents << std::ifstream("/proc/self/exe", std::ios::binary).rdbuf();
  const std::string_view file = contents.view(), texts = section_named(file, ".debug_str");
  FrameLayouts layouts;
  for (const ptx::dwarf::Entries& unit : ptx::dwarf::read_host_entries(
           section_named(file, ".debug_info"), section_named(file, ".debug_abbrev"))) {
    // Where variables share their places, an address does not tell which of them is meant.
    const std::uint64_t flags = unit.empty() ? texts.size() : unit.begin()->second.producer;
    if (flags < texts.size() && std::strstr(&texts[flags], "-fstack-reuse=none") != nullptr)
      add_layouts(unit, layouts);
  }
  return layouts;
} catch (const ptx::SyntaxError&) {
  return {};
}

}  // namespace

std::optional<std::size_t> room_in_stack_variable(std::uint64_t address) {
  struct Search {
    std::uint64_t address, function = 0, frame = 0;
  } search{address};
  if (address < reinterpret_cast<std::uint64_t>(__builtin_frame_address(0))) return std::nullopt;
  // Each step gives a function, and the canonical address of the frame that it has called.
  _Unwind_Backtrace(
      [](_Unwind_Context* context, void* data) {
        Search& found = *static_cast<Search*>(data);
        found.frame = _Unwind_GetCFA(context);
        if (found.address < found.frame) return _URC_NORMAL_STOP;
        found.function = _Unwind_GetRegionStart(context);
        return _URC_NO_REASON;
      },
      &search);
  if (address >= search.frame) return std::nullopt;
  // Never destroyed, since a static object's destructor may still copy.
  static const auto& layouts = *new auto(read_layouts());
  const auto offset = static_cast<std::int64_t>(address - search.frame);
  std::optional<std::size_t> room;
  for (auto [variable, last] = layouts.equal_range(search.function); variable != last; ++variable) {
    const auto [start, end] = variable->second;
    if (start <= offset && offset < end)
      room = std::max<std::size_t>(room.value_or(0), end - offset);
  }
  return room;
}

}  // namespace kata::sim::runtime
