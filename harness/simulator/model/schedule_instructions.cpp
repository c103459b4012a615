// Which machine instructions ptxas picks for a function's arithmetic.

#include <algorithm>

#include "simulator/model/dataflow.hpp"

namespace kata::sim {
namespace {

constexpr InstructionCost division_by_known{{.issued = 12, .logic = 6, .multiply = 6}, 65};

bool is_sum(const ptx::Opcode& opcode) { return opcode.is_any({"add", "sub"}); }
bool is_logic(const ptx::Opcode& opcode) { return opcode.is_any({"and", "or", "xor", "not"}); }

bool is_word_division(const ptx::Opcode& opcode) {
  return opcode.is_any({"div", "rem"}) && !is_floating(opcode) && opcode.types()[0].bits <= 32;
}

/// One machine instruction scales and adds, adds three terms, or does any logic on three. A
/// statement that `is_joined` has taken another in already.
void join_to_users(Dataflow& flow, std::size_t at, std::vector<bool>& is_joined) {
  const ptx::Opcode& own = flow.opcode(at);
  if (flow.code[at].results.size() != 1 || is_joined[at] || flow.code[at].cost.use.issued == 0)
    return;
  const Dataflow::Uses& uses = flow.uses[flow.code[at].results[0]];
  if (uses.writers.size() != 1 || uses.readers.empty()) return;
  const auto all_are = [&](auto kind) {
    return std::ranges::all_of(uses.readers, [&](std::size_t user) {
      return kind(flow.opcode(user)) && !is_joined[user] && !flow.opcode(user).has("rn");
    });
  };
  const bool is_single = uses.readers.size() == 1, is_integer = !is_floating(own);
  const bool scales = own.is_any({"shl", "cvt"}) ? flow.code[at].cost.use.special == 0 && is_integer
                      : own.base() == "mul"      ? !own.has("hi") && !own.has("rn")
                                                 : false;
  const bool joins = (scales && (is_integer || is_single) && all_are(is_sum)) ||
                     (is_single && is_integer && is_sum(own) && all_are(is_sum)) ||
                     (is_single && is_logic(own) && all_are(is_logic));
  if (!joins) return;
  for (const std::size_t user : uses.readers) {
    is_joined[user] = true;
    if (own.base() == "mul") flow.code[user].cost = flow.code[at].cost;
  }
  flow.code[at].cost = {};
}

/// A constant that is added to nothing but addresses becomes their offset.
void fold_offset(Dataflow& flow, std::size_t at) {
  const ptx::Statement& sum = flow.function.statements[at];
  if (!is_sum(flow.opcode(at)) || flow.code[at].results.size() != 1 ||
      sum.operands.back().kind != ptx::Operand::Kind::integer)
    return;
  const Dataflow::Uses& uses = flow.uses[flow.code[at].results[0]];
  const auto is_based_on_it = [&](std::size_t user) {
    return flow.base_register(user) == sum.operands[0].name;
  };
  if (uses.writers.size() == 1 && std::ranges::all_of(uses.readers, is_based_on_it))
    flow.code[at].cost = {};
}

/// A narrow unsigned number fills its register when it is loaded, and so converts as a word does.
void convert_as_word(Dataflow& flow, std::size_t at) {
  const ptx::Opcode& own = flow.opcode(at);
  if (own.base() != "cvt" || own.types().front().name != "f32" || flow.code[at].sources.empty() ||
      (own.types().back().name != "u16" && own.types().back().name != "u8"))
    return;
  if (flow.opcode(flow.uses[flow.code[at].sources[0]].writers[0]).base() == "ld")
    flow.code[at].cost = instruction_cost(ptx::Opcode("cvt.rn.f32.u32"));
}

/// An integer division starts from its divisor's reciprocal. That is worked out once for all the
/// divisions by one value, and outside a loop that does not change it and calls nothing.
void share_reciprocal(Dataflow& flow, std::size_t at) {
  const auto divisor_of = [&](std::size_t user) {
    return is_word_division(flow.opcode(user)) ? flow.function.statements[user].operands.back().name
                                               : "";
  };
  const Dataflow::Uses* divisor = flow.uses_of(divisor_of(at));
  if (divisor == nullptr || divisor->writers.size() != 1) return;
  const auto has_divided = [&](std::size_t user) {
    return user < at && divisor_of(user) == divisor_of(at);
  };
  const auto hoists_it = [&](const Dataflow::Loop& loop) {
    return loop.holds(at) && loop.first > divisor->writers[0] &&
           std::none_of(&flow.code[loop.first], &flow.code[loop.branch],
                        [](const Scheduled& other) { return other.cost.branches; });
  };
  if (std::ranges::any_of(divisor->readers, has_divided) ||
      std::ranges::any_of(flow.loops, hoists_it))
    flow.code[at].cost = division_by_known;
}

}  // namespace

void select_instructions(Dataflow& flow) {
  std::vector<bool> is_joined(flow.code.size());
  for (std::size_t at = 0; at < flow.code.size(); ++at) join_to_users(flow, at, is_joined);
  for (const auto step : {fold_offset, convert_as_word, share_reciprocal})
    for (std::size_t at = 0; at < flow.code.size(); ++at) step(flow, at);
}

}  // namespace kata::sim
