// nvcc writes `a[row][column]` as `a + row * row_bytes + column * element_bytes`, on one line. The
// last addition is replaced by one that knows the row's length, so the check is no extra step.
// A pointer that is kept, passed on or made on another line may cross rows, and is left alone.

#include <algorithm>

#include "simulator/machine/address_layout.hpp"
#include "simulator/machine/instructions/families.hpp"
#include "simulator/machine/passes/flow_graph.hpp"
#include "simulator/machine/passes/passes.hpp"
#include "simulator/machine/program.hpp"

namespace kata::sim {
namespace {

class Subscripts {
 public:
  Subscripts(Body& body, const Program& program)
      : body_(body),
        program_(program),
        definitions_(find_sole_definitions(body)),
        is_kept_(body.registers) {
    for (const Instruction& instruction : body.code)
      for (const Slot& slot : instruction.sources)
        if (!slot.is_constant && (&slot != &instruction.sources[0] || !follows(instruction)))
          is_kept_[slot.index] = true;
  }

  void bound() {
    std::vector<std::uint32_t> columns;
    for (const Instruction& access : body_.code) {
      if (!is_access(access) || access.in_toolkit) continue;
      Slot address = access.sources[0];
      while (definition(address, Idiom::add_wide, access) && !is_kept_[address.index]) {
        columns.push_back(definitions_[address.index]);
        address = body_.code[columns.back()].sources[0];
      }
    }
    // From the end, so that the additions before each are still as nvcc wrote them.
    std::ranges::sort(columns, std::greater());
    for (Instruction& access : body_.code)
      if (is_access(access) && !access.in_toolkit) bound_constant_column(access);
    for (const std::uint32_t pc : columns) bound_column(body_.code[pc]);
  }

 private:
  /// `base + index * scale`.
  struct Term {
    Slot base, index;
    std::uint64_t scale = 1;
  };

  static bool is_access(const Instruction& instruction) {
    return instruction.role == Role::load || instruction.role == Role::store;
  }

  static bool computes(const Instruction& instruction, Idiom idiom) {
    return instruction.role == Role::compute && instruction.as<Computation>().idiom == idiom;
  }

  [[nodiscard]] std::uint32_t line_of(const Instruction& instruction) const {
    return program_.syntax().positions[instruction.whence.position].line;
  }

  /// Null unless it has that idiom, and stands on the same line as `user`.
  [[nodiscard]] const Instruction* definition(Slot slot, Idiom idiom,
                                              const Instruction& user) const {
    if (slot.is_constant || definitions_[slot.index] == nowhere) return nullptr;
    const Instruction& found = body_.code[definitions_[slot.index]];
    return computes(found, idiom) && line_of(found) == line_of(user) ? &found : nullptr;
  }

  /// Whether it follows its first source as a pointer, or adds the next subscript to it.
  [[nodiscard]] bool follows(const Instruction& instruction) const {
    if (!definition(instruction.sources[0], Idiom::add_wide, instruction)) return false;
    return is_access(instruction) ||
           (computes(instruction, Idiom::add_wide) && columns_of(instruction) > 0);
  }

  [[nodiscard]] Term term_of(const Instruction& sum) const {
    Term term{sum.sources[0], sum.sources[1]};
    for (const Idiom idiom : {Idiom::shift_wide, Idiom::multiply_wide}) {
      const Instruction* scaling = definition(sum.sources[1], idiom, sum);
      if (scaling == nullptr || !scaling->sources[1].is_constant) continue;
      const std::uint64_t amount = body_.constants[scaling->sources[1].index];
      term.scale = idiom == Idiom::shift_wide ? std::uint64_t{1} << amount % 64 : amount;
      term.index = scaling->sources[0];
    }
    for (const Idiom idiom : {Idiom::widen_signed, Idiom::widen_unsigned})
      if (const Instruction* widening = definition(term.index, idiom, sum))
        term.index = widening->sources[0];
    return term;
  }

  [[nodiscard]] std::optional<Term> term_of(Slot address, const Instruction& user) const {
    const Instruction* sum = definition(address, Idiom::add_wide, user);
    return sum ? std::optional(term_of(*sum)) : std::nullopt;
  }

  /// Of the row that `address` picks. Zero if it picks none, or if that is too long to check.
  [[nodiscard]] std::uint64_t columns_at(Slot address, std::uint64_t element_bytes,
                                         const Instruction& user) const {
    const std::optional<Term> row = term_of(address, user);
    if (!row || element_bytes == 0 || element_bytes > UINT16_MAX ||
        !program_.has_rows(row->scale, element_bytes))
      return 0;
    const std::uint64_t columns = row->scale / element_bytes;
    return columns > 1 && columns <= layout::most_columns ? columns : 0;
  }

  [[nodiscard]] std::uint64_t columns_of(const Instruction& sum) const {
    const Term column = term_of(sum);
    return column.index.is_constant ? 0 : columns_at(column.base, column.scale, sum);
  }

  void bound_column(Instruction& sum) const {
    const std::uint64_t columns = computes(sum, Idiom::add_wide) ? columns_of(sum) : 0;
    if (columns == 0) return;
    const Term column = term_of(sum);
    Instruction address = make_compute(column_address(column.scale, columns));
    address.results = sum.results;
    address.sources = {column.base, column.index};
    sum.become(std::move(address));
  }

  void bound_constant_column(Instruction& access) {
    const std::int64_t bytes = access.memory.element.bytes;
    const auto columns = static_cast<std::int64_t>(columns_at(access.sources[0], bytes, access));
    const std::int64_t column = access.memory.offset / bytes;
    if (columns == 0 || (column >= 0 && column < columns)) return;
    access.sources[0] = body_.constant(std::uint64_t{layout::stray_high(column)} << 32 |
                                       layout::stray_low(columns));
    access.memory.offset = 0;
  }

  Body& body_;
  const Program& program_;
  const std::vector<std::uint32_t> definitions_;
  std::vector<bool> is_kept_;  ///< Some use of the register does not follow it there and then.
};

}  // namespace

void bound_columns(Body& body, const Program& program) { Subscripts(body, program).bound(); }

}  // namespace kata::sim
