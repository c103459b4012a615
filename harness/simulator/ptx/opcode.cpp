#include "simulator/ptx/opcode.hpp"

#include <algorithm>

namespace kata::sim::ptx {

std::optional<Type> find_type(std::string_view name) {
  using enum Type::Kind;
  static constexpr Type types[] = {
      {"b8", bits, 8},           {"b16", bits, 16},         {"b32", bits, 32},
      {"b64", bits, 64},         {"b128", bits, 128},       {"u8", unsigned_int, 8},
      {"u16", unsigned_int, 16}, {"u32", unsigned_int, 32}, {"u64", unsigned_int, 64},
      {"s8", signed_int, 8},     {"s16", signed_int, 16},   {"s32", signed_int, 32},
      {"s64", signed_int, 64},   {"f16", floating, 16},     {"f16x2", floating, 32},
      {"bf16", floating, 16},    {"bf16x2", floating, 32},  {"tf32", floating, 32},
      {"f32", floating, 32},     {"f64", floating, 64},     {"pred", predicate, 1}};
  for (const Type& type : types)
    if (type.name == name) return type;
  return std::nullopt;
}

Opcode::Opcode(std::string_view text) : text_(text), base_(text.substr(0, text.find('.'))) {
  for (std::size_t dot = text.find('.'); dot != std::string_view::npos;) {
    const std::size_t next = text.find('.', dot + 1);
    const std::string_view part = text.substr(dot + 1, next - dot - 1);
    if (const auto type = find_type(part))
      types_.push_back(*type);
    else
      modifiers_.emplace_back(part);
    dot = next;
  }
}

bool Opcode::is_any(std::initializer_list<std::string_view> bases) const {
  return std::ranges::find(bases, base_) != bases.end();
}

bool Opcode::has(std::string_view modifier) const {
  return std::find(modifiers_.begin(), modifiers_.end(), modifier) != modifiers_.end();
}

}  // namespace kata::sim::ptx
