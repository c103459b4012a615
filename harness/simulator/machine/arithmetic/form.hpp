/// @file
/// An instruction being decoded, and the families of instructions that try to decode it.
#pragma once

#include <initializer_list>
#include <optional>
#include <string_view>
#include <vector>

#include "simulator/machine/arithmetic/arithmetic.hpp"
#include "simulator/machine/arithmetic/float_formats.hpp"
#include "simulator/machine/arithmetic/int_type.hpp"

namespace kata::sim::arithmetic {

/// A decoder takes the modifiers that it honours. If any is left over, the form is unknown.
class Form {
 public:
  Form(const ptx::Opcode& opcode, int results, int sources);

  [[nodiscard]] bool is(std::string_view base) const { return opcode_->base() == base; }
  [[nodiscard]] int results() const { return results_; }
  [[nodiscard]] int sources() const { return sources_; }

  [[nodiscard]] std::size_t type_count() const { return opcode_->types().size(); }
  /// The type at this place in the name; one with no name and no bits if there are fewer.
  [[nodiscard]] ptx::Type type(std::size_t index = 0) const;
  /// Whether it has just one type, which is among these.
  [[nodiscard]] bool typed(std::initializer_list<std::string_view> names) const;
  /// The type, if it is a signed or unsigned integer.
  [[nodiscard]] std::optional<IntType> integer(std::size_t index = 0) const;

  bool take(std::string_view modifier);
  /// The first of `names` that is present, as the enumerator with the same position.
  template <class Enum>
  std::optional<Enum> take_one_of(std::initializer_list<std::string_view> names) {
    for (const std::string_view& name : names)
      if (take(name)) return static_cast<Enum>(&name - names.begin());
    return std::nullopt;
  }
  std::optional<Rounding> take_rounding() {
    return take_one_of<Rounding>({"rn", "rz", "rm", "rp"});
  }
  [[nodiscard]] bool all_taken() const { return left_.empty(); }

 private:
  const ptx::Opcode* opcode_;
  int results_, sources_;
  std::vector<std::string_view> left_;
};

/// What runs a form, and how many operands it uses, carries included.
struct Implementation {
  Arithmetic arithmetic;
  int results = 0, sources = 0;
};
using Decoded = std::optional<Implementation>;

Decoded decode_words(Form& form);
Decoded decode_integer(Form& form);
Decoded decode_bitwise(Form& form);
Decoded decode_comparison(Form& form);
Decoded decode_floating(Form& form);
Decoded decode_approximate(Form& form);
Decoded decode_half(Form& form);
Decoded decode_conversion(Form& form);
Decoded decode_video(Form& form);

}  // namespace kata::sim::arithmetic
