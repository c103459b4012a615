#include "simulator/ptx/debug_info.hpp"

#include <algorithm>
#include <unordered_map>
#include <vector>

#include "simulator/ptx/lexer.hpp"

namespace kata::sim::ptx {
namespace {

// Codes of DWARF 2, which is what nvcc writes.
constexpr std::uint64_t tag_array = 0x01, tag_parameter = 0x05, tag_pointer = 0x0f,
                        tag_reference = 0x10, tag_inlined = 0x1d, tag_subrange = 0x21,
                        tag_variable = 0x34;
constexpr std::uint64_t at_location = 0x02, at_name = 0x03, at_byte_size = 0x0b, at_low_pc = 0x11,
                        at_high_pc = 0x12, at_upper_bound = 0x2f, at_abstract_origin = 0x31,
                        at_count = 0x37, at_decl_file = 0x3a, at_type = 0x49, at_call_file = 0x58,
                        at_call_line = 0x59;
constexpr std::uint64_t op_address = 0x03, op_plus_constant = 0x23;
constexpr std::size_t unit_header_bytes = 11;

/// A section's bytes, and the symbols that stand in for some of them.
class Section {
 public:
  explicit Section(std::string_view text) {
    for (Lexer lexer(text); !lexer.at(Token::Kind::end);) {
      const auto type = find_type(lexer.take().substr(1));
      if (!type || type->bits > 64) continue;
      do {
        std::uint64_t value = 0;
        const bool negative = lexer.accept("-");
        if (lexer.at(Token::Kind::number))
          value = negative ? -lexer.take_integer() : lexer.take_integer();
        else
          symbols_[bytes_.size()] = lexer.take();
        while (lexer.accept("+") || lexer.accept("-")) lexer.take();
        for (int i = 0; i < type->bytes(); ++i) bytes_.push_back(value >> 8 * i);
      } while (lexer.accept(","));
    }
  }

  [[nodiscard]] bool done() const { return position >= bytes_.size(); }

  std::uint64_t fixed(int bytes) {
    std::uint64_t value = 0;
    for (int i = 0; i < bytes; ++i) {
      if (done()) throw SyntaxError("debug information ends early");
      value |= std::uint64_t{bytes_[position++]} << 8 * i;
    }
    return value;
  }

  std::uint64_t leb128() {
    std::uint64_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
      const std::uint64_t byte = fixed(1);
      value |= (byte & 127) << shift % 64;
      if (byte < 128) return value;
    }
  }

  std::string string() {
    std::string text;
    while (const auto c = static_cast<char>(fixed(1))) text += c;
    return text;
  }

  std::string_view symbol() {
    const auto found = symbols_.find(position);
    fixed(8);
    return found == symbols_.end() ? std::string_view() : found->second;
  }

  std::size_t position = 0;

 private:
  std::vector<std::uint8_t> bytes_;
  std::unordered_map<std::size_t, std::string_view> symbols_;
};

struct Abbreviation {
  std::uint64_t tag = 0;
  std::vector<std::pair<std::uint64_t, std::uint64_t>> attributes;  // Name and form.
};

std::unordered_map<std::uint64_t, Abbreviation> read_abbreviations(Section section) {
  std::unordered_map<std::uint64_t, Abbreviation> abbreviations;
  while (const std::uint64_t code = section.done() ? 0 : section.leb128()) {
    Abbreviation& abbreviation = abbreviations[code];
    abbreviation.tag = section.leb128();
    section.fixed(1);
    while (const std::uint64_t name = section.leb128())
      abbreviation.attributes.emplace_back(name, section.leb128());
    section.leb128();
  }
  return abbreviations;
}

struct Entry {
  std::uint64_t tag = 0, type = 0, origin = 0, byte_size = 0, elements = 1;
  std::string name;
  std::uint32_t file = 0;
  std::string_view depot;
  std::uint64_t depot_offset = 0;
  InlinedCall call;
};

void read_block(Section& info, std::uint64_t length, bool is_location, Entry& entry) {
  const std::size_t end = info.position + std::min<std::uint64_t>(length, UINT32_MAX);
  if (is_location && length > 10 && info.fixed(1) == op_address) {
    const std::string_view symbol = info.symbol();
    if (info.fixed(1) == op_plus_constant) {
      entry.depot_offset = info.leb128();
      if (info.position == end) entry.depot = symbol;
    }
  }
  info.position = end;
}

Entry read_entry(Section& info, const Abbreviation& abbreviation) {
  Entry entry{.tag = abbreviation.tag};
  if (entry.tag == tag_subrange) entry.elements = 0;
  for (const auto& [name, form] : abbreviation.attributes) {
    std::uint64_t value = 0;
    std::string_view label;
    // clang-format off
    switch (form) {
      case 0x0b: case 0x0c: case 0x11: value = info.fixed(1); break;
      case 0x05: case 0x12: value = info.fixed(2); break;
      case 0x06: case 0x0e: case 0x13: case 0x17: value = info.fixed(4); break;
      case 0x01: label = info.symbol(); break;
      case 0x07: case 0x10: case 0x14: value = info.fixed(8); break;
      case 0x0d: case 0x0f: case 0x15: value = info.leb128(); break;
      case 0x0a: read_block(info, info.fixed(1), name == at_location, entry); break;
      case 0x03: read_block(info, info.fixed(2), name == at_location, entry); break;
      case 0x04: read_block(info, info.fixed(4), name == at_location, entry); break;
      case 0x09: case 0x18: read_block(info, info.leb128(), name == at_location, entry); break;
      case 0x08: if (name == at_name) entry.name = info.string(); else info.string(); break;
      case 0x19: break;
      default: throw SyntaxError("unknown form in debug information");
    }
    // clang-format on
    if (name == at_low_pc) entry.call.first_label = label;
    if (name == at_high_pc) entry.call.end_label = label;
    if (name == at_call_file) entry.call.file = value;
    if (name == at_call_line) entry.call.line = value;
    if (name == at_decl_file) entry.file = value;
    if (name == at_type) entry.type = value;
    if (name == at_abstract_origin) entry.origin = value;
    if (name == at_byte_size) entry.byte_size = value;
    if (name == at_count) entry.elements = value;
    if (name == at_upper_bound) entry.elements = value + 1;
  }
  return entry;
}

using Entries = std::unordered_map<std::uint64_t, Entry>;

/// Zero if it is not known.
std::uint64_t size_of(const Entries& entries, std::uint64_t type) {
  std::uint64_t elements = 1;
  for (int depth = 0; depth < 64 && entries.contains(type); ++depth) {
    const Entry& entry = entries.at(type);
    if (entry.tag == tag_pointer || entry.tag == tag_reference) return elements * 8;
    if (entry.tag != tag_array && entry.byte_size > 0) return elements * entry.byte_size;
    elements *= entry.elements;
    type = entry.type;
  }
  return 0;
}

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

void read_unit(const Unit& unit, DebugInfo& found) {
  if (!unit.sections.contains(".debug_info") || !unit.sections.contains(".debug_abbrev")) return;
  const auto abbreviations = read_abbreviations(Section(unit.sections.at(".debug_abbrev")));
  Section info(unit.sections.at(".debug_info"));
  Entries entries;
  Entry* array = nullptr;
  for (info.position = unit_header_bytes; !info.done();) {
    const std::size_t offset = info.position;
    const auto abbreviation = abbreviations.find(info.leb128());
    if (abbreviation == abbreviations.end()) continue;  // The end of a list of children.
    Entry& entry = entries[offset] = read_entry(info, abbreviation->second);
    for (std::uint32_t* file : {&entry.file, &entry.call.file})
      if (*file != 0) *file += unit.file_offset;
    if (entry.tag == tag_inlined) found.inlined_calls.push_back(entry.call);
    if (entry.tag == tag_array) array = &entry;
    if (entry.tag == tag_subrange && array != nullptr) array->elements *= entry.elements;
  }

  for (const auto& [offset, entry] : entries) {
    if ((entry.tag != tag_variable && entry.tag != tag_parameter) || entry.depot.empty()) continue;
    const Entry& declared = entries.contains(entry.origin) ? entries.at(entry.origin) : entry;
    const std::uint64_t size = size_of(entries, declared.type);
    if (size == 0) continue;
    LocalVariable& variable = found.variables[{entry.depot, entry.depot_offset}];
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
