/// @file
/// An instruction's name, such as `cvt.rn.f16.f32`, split at its dots.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kata::sim::ptx {

struct Type {
  enum class Kind : std::uint8_t { bits, unsigned_int, signed_int, floating, predicate };
  std::string_view name;  ///< Without the dot: "u32", "bf16x2".
  Kind kind = Kind::bits;
  int bits = 0;

  [[nodiscard]] int bytes() const { return (bits + 7) / 8; }
};

/// The type with this name, if there is one.
std::optional<Type> find_type(std::string_view name);

class Opcode {
 public:
  Opcode() = default;
  explicit Opcode(std::string_view text);

  [[nodiscard]] const std::string& text() const { return text_; }
  /// The part before the first dot.
  [[nodiscard]] const std::string& base() const { return base_; }
  /// The parts that are not types, in order.
  [[nodiscard]] const std::vector<std::string>& modifiers() const { return modifiers_; }
  /// The parts that are types, in order.
  [[nodiscard]] const std::vector<Type>& types() const { return types_; }
  [[nodiscard]] bool is_any(std::initializer_list<std::string_view> bases) const;
  [[nodiscard]] bool has(std::string_view modifier) const;

 private:
  std::string text_, base_;
  std::vector<std::string> modifiers_;
  std::vector<Type> types_;
};

}  // namespace kata::sim::ptx
