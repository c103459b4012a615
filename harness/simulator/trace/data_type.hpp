/// @file
/// The source's types, as far as a trace needs them: to name a part of a variable, and to show it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "simulator/machine/arithmetic/float_formats.hpp"
#include "simulator/ptx/opcode.hpp"

namespace kata::sim::trace {

struct DataType {
  enum class Kind : std::uint8_t {
    unknown,
    array,
    record,
    signed_int,
    unsigned_int,
    boolean,
    floating,
    pointer
  };
  struct Member {
    std::string name;
    std::uint64_t offset = 0;
    const DataType* type = nullptr;
  };

  Kind kind = Kind::unknown;
  std::uint64_t size = 0;  ///< With any padding, so it is also the stride of an array of these.
  FloatFormat format = FloatFormat::f32;
  const DataType* element = nullptr;  ///< Of an array; or what a pointer points to.
  std::uint64_t count = 0;            ///< Of an array. Zero if it is not known.
  std::vector<Member> members;

  [[nodiscard]] bool is_scalar() const { return kind >= Kind::signed_int; }
  /// What an array of any rank holds; otherwise itself.
  [[nodiscard]] const DataType& leaf() const {
    return kind == Kind::array ? element->leaf() : *this;
  }
};

/// The nearest to a type of PTX, for memory whose own type is not known.
const DataType& data_type_of(const ptx::Type& type);

/// The scalar that starts at this offset, or null. Adds the way there to `path`: "[3].x".
const DataType* scalar_at(const DataType& type, std::int64_t offset, std::string* path = nullptr);

/// The offset of the first scalar at the end of such a path. Empty if the type has no such part.
std::optional<std::uint64_t> offset_of(const DataType& type, std::string_view path);

struct Value {
  std::uint64_t bits = 0;
  const DataType* type = nullptr;
  bool is_unset = false;

  Value() = default;
  /// Of the low bits that the type covers.
  Value(std::uint64_t all_bits, const DataType& scalar, bool unset);

  bool operator==(const Value&) const = default;
  /// Zero unless its type is a floating one.
  [[nodiscard]] double real() const;
};

}  // namespace kata::sim::trace
