#include "simulator/machine/arithmetic/form.hpp"

#include <algorithm>

namespace kata::sim::arithmetic {

Form::Form(const ptx::Opcode& opcode, int results, int sources)
    : opcode_(&opcode),
      results_(results),
      sources_(sources),
      left_(opcode.modifiers().begin(), opcode.modifiers().end()) {}

ptx::Type Form::type(std::size_t index) const {
  return index < type_count() ? opcode_->types()[index] : ptx::Type{};
}

bool Form::typed(std::initializer_list<std::string_view> names) const {
  return type_count() == 1 && std::find(names.begin(), names.end(), type().name) != names.end();
}

std::optional<IntType> Form::integer(std::size_t index) const {
  using enum ptx::Type::Kind;
  const ptx::Type found = type(index);
  if (found.kind != signed_int && found.kind != unsigned_int) return std::nullopt;
  return IntType::of(found);
}

bool Form::take(std::string_view modifier) {
  const auto found = std::find(left_.begin(), left_.end(), modifier);
  if (found == left_.end()) return false;
  left_.erase(found);
  return true;
}

}  // namespace kata::sim::arithmetic
