#include "simulator/ptx/dwarf.hpp"

#include <algorithm>
#include <tuple>
#include <unordered_map>

#include "simulator/ptx/lexer.hpp"

namespace kata::sim::ptx::dwarf {
namespace {

constexpr std::uint64_t at_location = 0x02, at_name = 0x03, at_byte_size = 0x0b, at_low_pc = 0x11,
                        at_high_pc = 0x12, at_upper_bound = 0x2f, at_abstract_origin = 0x31,
                        at_count = 0x37, at_member_offset = 0x38, at_decl_file = 0x3a,
                        at_encoding = 0x3e, at_type = 0x49, at_call_file = 0x58,
                        at_call_line = 0x59, at_producer = 0x25;
constexpr std::uint64_t op_address = 0x03, op_plus_constant = 0x23, op_register = 0x90,
                        op_frame_base = 0x91;
constexpr std::size_t unit_header_bytes = 11;

/// A section's bytes, and the symbols that stand in for some of them.
class Section {
 public:
  explicit Section(std::vector<std::uint8_t> bytes) : bytes_(std::move(bytes)) {}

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
        if (lexer.accept("+")) value += lexer.take_integer();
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

  std::int64_t signed_leb128() {
    const std::size_t first = position;
    const std::uint64_t value = leb128(),
                        spare = 64 - std::min<std::size_t>(7 * (position - first), 64);
    return static_cast<std::int64_t>(value << spare) >> spare;
  }

  std::string string() {
    std::string text;
    while (const auto c = static_cast<char>(fixed(1))) text += c;
    return text;
  }

  /// `address` gets the bytes themselves.
  std::string_view symbol(std::uint64_t* address = nullptr) {
    const auto found = symbols_.find(position);
    const std::uint64_t value = fixed(8);
    if (address != nullptr) *address = value;
    return found == symbols_.end() ? std::string_view() : found->second;
  }

  std::size_t position = 0;

 private:
  std::vector<std::uint8_t> bytes_;
  std::unordered_map<std::size_t, std::string_view> symbols_;
};

struct Abbreviation {
  std::uint64_t tag = 0;
  bool has_children = false;
  std::vector<std::pair<std::uint64_t, std::uint64_t>> attributes;  // Name and form.
};

std::unordered_map<std::uint64_t, Abbreviation> read_abbreviations(Section section) {
  std::unordered_map<std::uint64_t, Abbreviation> abbreviations;
  while (const std::uint64_t code = section.done() ? 0 : section.leb128()) {
    Abbreviation& abbreviation = abbreviations[code];
    abbreviation.tag = section.leb128();
    abbreviation.has_children = section.fixed(1) != 0;
    while (const std::uint64_t name = section.leb128())
      abbreviation.attributes.emplace_back(name, section.leb128());
    section.leb128();
  }
  return abbreviations;
}

/// nvcc spells a register's name in the bytes of its number.
std::string register_name(std::uint64_t number) {
  std::string name;
  for (; number != 0; number >>= 8) name.insert(name.begin(), static_cast<char>(number));
  return name;
}

/// An expression that is more than one of the few plain forms leaves the entry with no place.
void read_block(Section& info, std::uint64_t length, std::uint64_t attribute, Entry& entry) {
  const std::size_t end = info.position + std::min<std::uint64_t>(length, UINT32_MAX);
  const bool is_place = length > 1 && (attribute == at_location || attribute == at_member_offset);
  const std::uint64_t operation = is_place ? info.fixed(1) : 0;
  if (operation == op_plus_constant) entry.member_offset = info.leb128();
  if (operation == op_frame_base) {
    const std::int64_t offset = info.signed_leb128();
    if (info.position == end) entry.frame_offset = offset;
  }
  if (operation == op_register) {
    const std::uint64_t number = info.leb128();
    if (info.position == end) entry.only_register = register_name(number);
  }
  if (operation == op_address && length > 8) {
    const std::string_view symbol = info.symbol();
    std::optional<std::uint64_t> offset;
    if (length > 10 && info.fixed(1) == op_plus_constant) offset = info.leb128();
    if (info.position == end) std::tie(entry.symbol, entry.depot_offset) = std::tie(symbol, offset);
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
      case 0x01: label = info.symbol(&value); break;
      case 0x07: case 0x10: case 0x14: value = info.fixed(8); break;
      case 0x0d: case 0x0f: case 0x15: value = info.leb128(); break;
      case 0x0a: read_block(info, info.fixed(1), name, entry); break;
      case 0x03: read_block(info, info.fixed(2), name, entry); break;
      case 0x04: read_block(info, info.fixed(4), name, entry); break;
      case 0x09: case 0x18: read_block(info, info.leb128(), name, entry); break;
      case 0x08: if (name == at_name) entry.name = info.string(); else info.string(); break;
      case 0x19: break;
      default: throw SyntaxError("unknown form in debug information");
    }
    // clang-format on
    if (name == at_low_pc) std::tie(entry.call.first_label, entry.address) = std::tie(label, value);
    if (name == at_producer) entry.producer = value;
    if (name == at_high_pc) entry.call.end_label = label;
    if (name == at_call_file) entry.call.file = value;
    if (name == at_call_line) entry.call.line = value;
    if (name == at_decl_file) entry.file = value;
    if (name == at_location && form == 0x06) entry.location_list = value;
    if (name == at_encoding) entry.encoding = value;
    if (name == at_type) entry.type = value;
    if (name == at_abstract_origin) entry.origin = value;
    if (name == at_byte_size) entry.byte_size = value;
    if (name == at_count) entry.elements = value;
    if (name == at_upper_bound) entry.elements = value + 1;
  }
  return entry;
}

Entries read_unit_entries(Section info, Section codes, std::uint32_t file_offset) {
  const auto abbreviations = read_abbreviations(std::move(codes));
  Entries entries;
  std::uint64_t parent = 0;
  for (info.position = unit_header_bytes; !info.done();) {
    const std::size_t offset = info.position;
    const auto abbreviation = abbreviations.find(info.leb128());
    if (abbreviation == abbreviations.end()) {  // The end of a list of children.
      if (parent != 0) parent = entries.at(parent).parent;
      continue;
    }
    Entry& entry =
        entries.emplace_hint(entries.end(), offset, read_entry(info, abbreviation->second))->second;
    entry.parent = parent;
    for (std::uint32_t* file : {&entry.file, &entry.call.file})
      if (*file != 0) *file += file_offset;
    if (entry.tag == tag_subrange && parent != 0) entries.at(parent).elements *= entry.elements;
    if (abbreviation->second.has_children) parent = offset;
  }
  return entries;
}

}  // namespace

Entries read_entries(const Unit& unit) {
  if (!unit.sections.contains(".debug_info") || !unit.sections.contains(".debug_abbrev")) return {};
  return read_unit_entries(Section(unit.sections.at(".debug_info")),
                           Section(unit.sections.at(".debug_abbrev")), unit.file_offset);
}

std::vector<Entries> read_host_entries(std::string_view info, std::string_view abbreviations) {
  const auto binary = [](std::string_view bytes) {
    return Section(std::vector<std::uint8_t>(bytes.begin(), bytes.end()));
  };
  std::vector<Entries> units;
  while (!info.empty()) {
    Section header = binary(info.substr(0, unit_header_bytes));
    const std::string_view unit = info.substr(0, 4 + header.fixed(4));
    info.remove_prefix(unit.size());
    if (header.fixed(2) != 4) continue;
    const std::size_t codes = std::min<std::size_t>(header.fixed(4), abbreviations.size());
    units.push_back(read_unit_entries(binary(unit), binary(abbreviations.substr(codes)), 0));
  }
  return units;
}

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

std::map<std::uint64_t, std::vector<Residence>> read_location_lists(const Unit& unit) {
  std::map<std::uint64_t, std::vector<Residence>> lists;
  if (!unit.sections.contains(".debug_loc")) return lists;
  Section section(unit.sections.at(".debug_loc"));
  while (!section.done()) {
    std::vector<Residence>& list = lists[section.position];
    for (;;) {
      const std::string_view first = section.symbol(), end = section.symbol();
      if (first.empty()) break;
      Entry place;
      read_block(section, section.fixed(2), at_location, place);
      if (!place.only_register.empty()) list.push_back({first, end, place.only_register});
    }
  }
  return lists;
}

}  // namespace kata::sim::ptx::dwarf
