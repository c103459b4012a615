#include "simulator/runtime/static_variables.hpp"

#include <link.h>

#include <algorithm>
#include <fstream>
#include <map>
#include <vector>

namespace kata::sim::runtime {
namespace {

template <typename Record>
std::vector<Record> read_records(std::istream& file, std::uint64_t offset, std::size_t count) {
  std::vector<Record> records(count);
  file.seekg(static_cast<std::streamoff>(offset));
  file.read(reinterpret_cast<char*>(records.data()),
            static_cast<std::streamsize>(count * sizeof(Record)));
  return records;
}

/// Each variable's end, by its start. `dladdr` would know only those that are exported.
std::map<std::uint64_t, std::uint64_t> read_static_variables() {
  std::ifstream file("/proc/self/exe", std::ios::binary);
  const Elf64_Ehdr header = read_records<Elf64_Ehdr>(file, 0, 1)[0];
  const std::uint64_t base = _r_debug.r_map->l_addr;
  std::map<std::uint64_t, std::uint64_t> ends;
  for (const Elf64_Shdr& section : read_records<Elf64_Shdr>(file, header.e_shoff, header.e_shnum)) {
    if (section.sh_type != SHT_SYMTAB) continue;
    for (const Elf64_Sym& symbol :
         read_records<Elf64_Sym>(file, section.sh_offset, section.sh_size / sizeof(Elf64_Sym))) {
      if (ELF64_ST_TYPE(symbol.st_info) != STT_OBJECT || symbol.st_size == 0) continue;
      std::uint64_t& end = ends[base + symbol.st_value];
      end = std::max(end, base + symbol.st_value + symbol.st_size);
    }
  }
  return ends;
}

}  // namespace

std::optional<std::size_t> room_in_static_variable(std::uint64_t address) {
  // Never destroyed, since a static object's destructor may still copy.
  static const auto& ends = *new auto(read_static_variables());
  auto variable = ends.upper_bound(address);
  if (variable == ends.begin() || address >= (--variable)->second) return std::nullopt;
  return variable->second - address;
}

}  // namespace kata::sim::runtime
