// What ptxas makes of a function's branches and loops.

#include <algorithm>
#include <cmath>
#include <utility>

#include "simulator/model/dataflow.hpp"
#include "simulator/model/measured.hpp"

namespace kata::sim {
namespace {

// In machine instructions, as read in ptxas's output.
constexpr double longest_predicated = 7, longest_unrolled = 36, longest_written_out = 256;

bool is_guarded(const Dataflow& flow, std::size_t at) {
  return !flow.function.statements[at].guard.name.empty();
}

bool is_step(const Dataflow& flow, std::size_t at) {
  return flow.opcode(at).base() == "add" && !is_floating(flow.opcode(at)) &&
         flow.code[at].sources == flow.code[at].results;
}

void drop(Dataflow& flow, std::size_t at) {
  flow.code[at].kind = Scheduled::Kind::plain;
  flow.code[at].cost = {};
}

/// The machine instructions of these statements, if nothing among them jumps or waits.
std::optional<double> straight_length(const Dataflow& flow, std::size_t first, std::size_t end) {
  double length = 0;
  for (std::size_t at = first; at < end; ++at) {
    if (flow.code[at].kind > Scheduled::Kind::store || flow.code[at].cost.branches)
      return std::nullopt;
    length += flow.code[at].cost.use.issued;
  }
  return length;
}

/// How often a loop goes round, if it counts from one constant to another.
std::optional<double> constant_trips(const Dataflow& flow, std::size_t test) {
  const auto literal = [&](std::size_t at) -> std::optional<double> {
    const ptx::Operand& last = flow.function.statements[at].operands.back();
    if (last.kind != ptx::Operand::Kind::integer) return std::nullopt;
    return std::int32_t(last.value);
  };
  if (flow.opcode(test).base() != "setp" || flow.code[test].sources.size() != 1)
    return std::nullopt;
  const std::vector<std::size_t>& writers = flow.uses[flow.code[test].sources[0]].writers;
  if (writers.size() != 2 || flow.opcode(writers[0]).base() != "mov" || !is_step(flow, writers[1]))
    return std::nullopt;
  const auto first = literal(writers[0]), step = literal(writers[1]), bound = literal(test);
  if (!first || !step || !bound || *step == 0) return std::nullopt;
  return std::abs((*bound - *first) / *step);
}

/// In a loop that lanes may leave at different times, a jump checks that they are together before
/// the first exchange or matrix product of each straight stretch.
void check_lanes_after(Dataflow& flow, std::size_t branch) {
  const auto first = flow.target_of(branch);
  if (!first || *first > branch || flow.code[branch].sources.empty() ||
      !flow.uses[flow.code[branch].sources[0]].varies)
    return;
  bool is_checked = false;
  for (std::size_t at = *first; at < branch; ++at) {
    if (flow.code[at].kind == Scheduled::Kind::jump) is_checked = false;
    if (flow.code[at].kind == Scheduled::Kind::exchange || flow.code[at].cost.use.tensor > 0)
      flow.code[at].cost.branches |= !std::exchange(is_checked, true);
  }
}

void delay_guard(Dataflow& flow, std::size_t at) {
  if (flow.code[at].results.empty()) return;
  const Dataflow::Uses& result = flow.uses[flow.code[at].results[0]];
  const auto guards = [&](std::size_t user) {
    return flow.uses_of(flow.function.statements[user].guard.name) == &result;
  };
  if (std::ranges::any_of(result.readers, guards))
    flow.code[at].cost.latency += measured::guard_latency;
}

/// A short loop with a constant count is unrolled whole. Returns whether this is one.
bool write_out(Dataflow& flow, std::size_t first, std::size_t branch) {
  const std::size_t exit = is_guarded(flow, branch) || branch == first ? branch : branch - 1;
  if (!straight_length(flow, first, exit) || flow.opcode(exit).base() != "bra" ||
      flow.code[exit].sources.empty())
    return false;
  const std::size_t test = flow.uses[flow.code[exit].sources[0]].writers.back();
  const std::optional<double> trips = constant_trips(flow, test);
  const auto vanishes = [&](std::size_t at) {
    return at >= exit || at == test || is_step(flow, at);
  };
  double kept = 0;
  for (std::size_t at = first; at < exit; ++at)
    if (!vanishes(at)) kept += flow.code[at].cost.use.issued;
  if (!trips || *trips * kept > longest_written_out) return false;
  for (std::size_t at = first; at <= branch; ++at) {
    if (vanishes(at)) drop(flow, at);
    if (flow.opcode(at).has("const")) flow.code[at].make_operand();
  }
  return true;
}

/// Predicated instructions issue even if no lane wants them.
void predicate(Dataflow& flow, std::size_t branch, std::size_t end) {
  const std::optional<double> length = straight_length(flow, branch + 1, end);
  if (flow.code[branch].sources.empty()) return;
  // Before a second jump it only picks between two ways on.
  if (end == branch + 2 && flow.opcode(branch + 1).base() == "bra") return;
  if (!length || *length > longest_predicated) {
    // Where lanes may part, one instruction prepares their meeting and another waits for it.
    if (flow.uses[flow.code[branch].sources[0]].varies && end < flow.code.size() &&
        flow.opcode(end).base() != "ret")
      flow.code[branch].cost = {{.issued = 3}, measured::rejoin_latency};
    return;
  }
  for (std::size_t at = branch + 1; at < end; ++at) {
    flow.code[at].cost.use.issued = 0;
    if (flow.code[at].kind != Scheduled::Kind::plain)
      flow.code[at].sources.push_back(flow.code[branch].sources[0]);
  }
  flow.code[branch].kind = Scheduled::Kind::plain;
  flow.code[branch].cost = {{.issued = *length}};
}

void unroll(Dataflow& flow, std::size_t first, std::size_t branch) {
  const std::optional<double> length = straight_length(flow, first, branch);
  if (!length || *length > longest_unrolled || flow.code[branch].sources.empty()) return;
  const auto writers_inside = [&](std::uint32_t number) {
    std::vector<std::size_t> writers = flow.uses[number].writers;
    std::erase_if(writers, [&](std::size_t at) { return at < first || at >= branch; });
    return writers;
  };
  const std::vector<std::size_t> tests = writers_inside(flow.code[branch].sources[0]);
  if (tests.size() != 1 || flow.opcode(tests[0]).base() != "setp") return;
  for (const std::uint32_t compared : flow.code[tests[0]].sources)
    if (!std::ranges::all_of(writers_inside(compared),
                             [&](std::size_t at) { return is_step(flow, at); }))
      return;

  flow.code[branch].kind = Scheduled::Kind::repeat;
  for (std::size_t at = first; at <= branch; ++at)
    if (at == branch || at == tests[0] || is_step(flow, at))
      flow.code[at].cost = {{.issued = flow.code[at].cost.use.issued / ptxas_unrolling}};
}

void plan_branch(Dataflow& flow, std::size_t at, std::size_t target) {
  if (flow.code[at].kind != Scheduled::Kind::jump || (target <= at && write_out(flow, target, at)))
    return;
  if (is_guarded(flow, at))
    target > at ? predicate(flow, at, target) : unroll(flow, target, at);
  else if (at > 0 && flow.opcode(at - 1).base() == "bra")
    drop(flow, at);  // Of two ways on, one needs no jump.
}

}  // namespace

void plan_branches(Dataflow& flow) {
  for (const auto step : {check_lanes_after, delay_guard})
    for (std::size_t at = 0; at < flow.code.size(); ++at) step(flow, at);
  for (const bool is_backward : {true, false})
    for (std::size_t at = 0; at < flow.code.size(); ++at)
      if (const auto target = flow.target_of(at); target && (*target <= at) == is_backward)
        plan_branch(flow, at, *target);
}

}  // namespace kata::sim
