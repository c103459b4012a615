#include "simulator/machine/arithmetic/arithmetic.hpp"

#include "simulator/machine/arithmetic/form.hpp"

namespace kata::sim {

std::uint64_t Arithmetic::apply(std::uint64_t a, std::uint64_t b) const {
  thread_local Values first, second;
  first.set(0, a);
  second.set(0, b);
  compute({.results = {&first}, .sources = {&first, &second}, .lanes = 1, .mode = mode});
  return is_wide ? first[0] : first.low[0];
}

std::optional<Arithmetic> find_arithmetic(const ptx::Opcode& opcode, int results, int sources) {
  using namespace arithmetic;
  for (const auto decode :
       {decode_words, decode_integer, decode_bitwise, decode_comparison, decode_conversion,
        decode_floating, decode_approximate, decode_half, decode_video}) {
    Form form(opcode, results, sources);
    const Decoded found = decode(form);
    if (found && form.all_taken() && found->results == results + found->arithmetic.writes_carry &&
        found->sources == sources + found->arithmetic.reads_carry)
      return found->arithmetic;
  }
  return std::nullopt;
}

}  // namespace kata::sim
