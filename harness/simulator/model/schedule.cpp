#include "simulator/model/schedule.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <set>
#include <unordered_map>
#include <utility>

#include "simulator/model/alignment.hpp"
#include "simulator/model/measured.hpp"

namespace kata::sim {
namespace {

// In machine instructions, as read in ptxas's output.
constexpr double longest_predicated = 7, longest_unrolled = 36, longest_written_out = 256;
constexpr InstructionCost division_by_known{{.issued = 12, .logic = 6, .multiply = 6}, 65};

Scheduled::Kind scheduled_kind(const ptx::Opcode& opcode) {
  using enum Scheduled::Kind;
  if (opcode.has("commit_group")) return commit;
  if (opcode.has("wait_group") || opcode.has("wait_all")) return wait;
  if (opcode.has("mma_async")) return product;
  if (opcode.base() == "cp") return copy;
  if (opcode.is_any({"membar", "fence"}))
    return opcode.has("gl") || opcode.has("gpu") || opcode.has("sys") ? fence : plain;
  if (opcode.is_any({"bar", "barrier"})) return opcode.has("warp") ? plain : jump;
  if (opcode.is_any({"bra", "brx", "call", "ret", "exit"})) return jump;
  if (opcode.is_any({"shfl", "vote", "redux", "match"})) return exchange;
  if (opcode.has("param") || opcode.has("const")) return plain;
  if (opcode.is_any({"ld", "ldu", "ldmatrix", "tex"}) || opcode.has("load")) return load;
  return opcode.is_any({"st", "stmatrix", "atom", "red"}) || opcode.has("store") ? store : plain;
}

std::uint8_t result_words(const ptx::Opcode& opcode) {
  if (opcode.types().empty() || opcode.base() == "setp") return 0;
  const int bits = opcode.types().front().bits;
  return bits == 64 || opcode.has("wide") ? 2 : bits > 1;
}

void make_operand(Scheduled& constant) {
  constant.is_operand = true;
  constant.cost = {{.issued = 0.5}};
}

bool is_sum(const ptx::Opcode& opcode) { return opcode.is_any({"add", "sub"}); }
bool is_logic(const ptx::Opcode& opcode) { return opcode.is_any({"and", "or", "xor", "not"}); }

bool is_word_division(const ptx::Opcode& opcode) {
  return opcode.is_any({"div", "rem"}) && !is_floating(opcode) && opcode.types()[0].bits <= 32;
}

std::string_view base_register(const ptx::Statement& access) {
  const auto address =
      std::ranges::find(access.operands, ptx::Operand::Kind::address, &ptx::Operand::kind);
  return address == access.operands.end() ? "" : address->name;
}

class Scheduler {
 public:
  explicit Scheduler(const ptx::Function& function)
      : function_(function), is_joined_(function.statements.size()) {
    for (std::size_t at = 0; at < function.statements.size(); ++at) number_results(at);
    for (std::size_t at = 0; at < code_.size(); ++at) number_sources(at);
    for (std::size_t at = 0; at < code_.size(); ++at) join_to_users(at);
    find_free_loads();
    varies_ = find_varying();
    find_joined_atomics();
    for (std::size_t at = 0; at < code_.size(); ++at) fold_offset(at);
    for (std::size_t at = 0; at < code_.size(); ++at) convert_as_word(at);
    for (std::size_t at = 0; at < code_.size(); ++at) share_reciprocal(at);
    for (std::size_t at = 0; at < code_.size(); ++at) check_lanes_after(at);
    for (std::size_t at = 0; at < code_.size(); ++at) hold_registers_until(at);
    for (std::size_t at = 0; at < code_.size(); ++at) delay_guard(at);
    for (const bool is_backward : {true, false})
      for (std::size_t at = 0; at < code_.size(); ++at)
        if (const auto target = target_of(at); target && (*target <= at) == is_backward)
          plan_branch(at, *target);
  }

  Schedule take() { return {std::move(code_), std::uint32_t(numbers_.size())}; }

 private:
  struct Uses {
    std::vector<std::size_t> writers, readers;
  };

  [[nodiscard]] const ptx::Opcode& opcode(std::size_t at) const {
    return *function_.statements[at].opcode;
  }

  void number_results(std::size_t at) {
    const ptx::Statement& statement = function_.statements[at];
    Scheduled& scheduled = code_.emplace_back(schedule_alone(opcode(at)));
    if (scheduled.kind == Scheduled::Kind::wait && !statement.operands.empty())
      scheduled.kept_groups = statement.operands[0].value;
    if (scheduled.kind == Scheduled::Kind::jump) return;
    for (const std::string_view name : written_registers(statement)) {
      const auto [entry, is_new] = numbers_.try_emplace(name, numbers_.size());
      if (is_new) uses_.emplace_back();
      uses_[entry->second].writers.push_back(at);
      scheduled.results.push_back(entry->second);
    }
  }

  void number_sources(std::size_t at) {
    const ptx::Statement& statement = function_.statements[at];
    Scheduled& scheduled = code_[at];
    const auto read = [&](std::string_view name) {
      if (const auto found = numbers_.find(name); found != numbers_.end()) {
        scheduled.sources.push_back(found->second);
        uses_[found->second].readers.push_back(at);
      } else if (name.starts_with("%tid") || name.starts_with("%ctaid")) {
        scheduled.cost = {{.issued = 1}, measured::shared_latency};
      }
    };
    read(statement.guard.name);
    for (std::size_t i = !scheduled.results.empty(); i < statement.operands.size(); ++i) {
      read(statement.operands[i].name);
      for (const ptx::Operand& item : statement.operands[i].items) read(item.name);
    }
    // A double that is no short literal takes an instruction for each of its words.
    for (const ptx::Operand& operand : statement.operands)
      if (operand.kind == ptx::Operand::Kind::real && std::uint32_t(operand.value) != 0)
        scheduled.cost.use.issued += 2;
    // An instruction can take a constant at a fixed address as its operand.
    if (opcode(at).has("const") && scheduled.sources.empty()) make_operand(scheduled);
  }

  /// One machine instruction scales and adds, adds three terms, or does any logic on three.
  void join_to_users(std::size_t at) {
    const ptx::Opcode& own = opcode(at);
    if (code_[at].results.size() != 1 || is_joined_[at] || code_[at].cost.use.issued == 0) return;
    const Uses& uses = uses_[code_[at].results[0]];
    if (uses.writers.size() != 1 || uses.readers.empty()) return;
    const auto all_are = [&](auto kind) {
      return std::ranges::all_of(uses.readers, [&](std::size_t user) {
        return kind(opcode(user)) && !is_joined_[user] && !opcode(user).has("rn");
      });
    };
    const bool is_single = uses.readers.size() == 1, is_integer = !is_floating(own);
    const bool scales = own.is_any({"shl", "cvt"}) ? code_[at].cost.use.special == 0 && is_integer
                        : own.base() == "mul"      ? !own.has("hi") && !own.has("rn")
                                                   : false;
    const bool joins = (scales && (is_integer || is_single) && all_are(is_sum)) ||
                       (is_single && is_integer && is_sum(own) && all_are(is_sum)) ||
                       (is_single && is_logic(own) && all_are(is_logic));
    if (!joins) return;
    for (const std::size_t user : uses.readers) {
      is_joined_[user] = true;
      if (own.base() == "mul") code_[user].cost = code_[at].cost;
    }
    code_[at].cost = {};
  }

  /// A constant that is added to nothing but addresses becomes their offset.
  void fold_offset(std::size_t at) {
    const ptx::Statement& sum = function_.statements[at];
    if (!is_sum(opcode(at)) || code_[at].results.size() != 1 ||
        sum.operands.back().kind != ptx::Operand::Kind::integer)
      return;
    const Uses& uses = uses_[code_[at].results[0]];
    const auto is_based_on_it = [&](std::size_t user) {
      return base_register(function_.statements[user]) == sum.operands[0].name;
    };
    if (uses.writers.size() == 1 && std::ranges::all_of(uses.readers, is_based_on_it))
      code_[at].cost = {};
  }

  /// A narrow unsigned number fills its register when it is loaded, and so converts as a word does.
  void convert_as_word(std::size_t at) {
    const ptx::Opcode& own = opcode(at);
    if (own.base() != "cvt" || own.types().front().name != "f32" || code_[at].sources.empty() ||
        (own.types().back().name != "u16" && own.types().back().name != "u8"))
      return;
    if (opcode(uses_[code_[at].sources[0]].writers[0]).base() == "ld")
      code_[at].cost = instruction_cost(ptx::Opcode("cvt.rn.f32.u32"));
  }

  /// An integer division starts from its divisor's reciprocal. That is worked out once for all the
  /// divisions by one value, and outside a loop that does not change it and calls nothing.
  void share_reciprocal(std::size_t at) {
    const auto divisor_of = [&](std::size_t user) {
      return is_word_division(opcode(user)) ? function_.statements[user].operands.back().name : "";
    };
    const auto divisor = numbers_.find(divisor_of(at));
    if (divisor == numbers_.end() || uses_[divisor->second].writers.size() != 1) return;
    const Uses& uses = uses_[divisor->second];
    bool is_known = std::ranges::any_of(uses.readers, [&](std::size_t user) {
      return user < at && divisor_of(user) == divisor->first;
    });
    for (std::size_t branch = at; branch < code_.size() && !is_known; ++branch) {
      const auto first = target_of(branch);
      is_known = first && *first > uses.writers[0] && *first <= at &&
                 std::none_of(&code_[*first], &code_[branch],
                              [](const Scheduled& other) { return other.cost.branches; });
    }
    if (is_known) code_[at].cost = division_by_known;
  }

  /// Accesses at different offsets from one register do not alias.
  void find_free_loads() {
    std::array<std::optional<std::string_view>, scheduled_spaces> stored_at;
    for (std::size_t at = 0; at < code_.size(); ++at) {
      const std::string_view base = base_register(function_.statements[at]);
      auto& stored = stored_at[code_[at].space];
      if (code_[at].kind == Scheduled::Kind::jump) stored_at = {};
      if (code_[at].kind == Scheduled::Kind::store) stored = !stored || stored == base ? base : "";
      if (code_[at].kind == Scheduled::Kind::load)
        code_[at].passes_stores |= stored == base && !opcode(at).has("volatile");
    }
  }

  /// By register: whether the lanes of a warp may hold different values in it.
  [[nodiscard]] std::vector<bool> find_varying() const {
    std::vector<bool> varies(uses_.size());
    std::vector<std::size_t> pending;
    for (std::size_t at = 0; at < code_.size(); ++at) {
      const auto is_of_lane = [](const ptx::Operand& operand) {
        return operand.name.starts_with("%tid") || operand.name.starts_with("%lane");
      };
      if (opcode(at).is_any({"atom", "shfl"}) ||
          (opcode(at).has("param") && !function_.is_kernel) || opcode(at).has("local") ||
          std::ranges::any_of(function_.statements[at].operands, is_of_lane))
        pending.push_back(at);
    }
    while (!pending.empty()) {
      const std::size_t at = pending.back();
      pending.pop_back();
      for (const std::uint32_t result : code_[at].results) {
        if (varies[result]) continue;
        varies[result] = true;
        pending.insert(pending.end(), uses_[result].readers.begin(), uses_[result].readers.end());
      }
    }
    return varies;
  }

  /// Those on integers at an address that all lanes provably share, and counting in shared memory.
  void find_joined_atomics() {
    for (std::size_t at = 0; at < code_.size(); ++at) {
      const ptx::Opcode& own = opcode(at);
      if (!own.is_any({"atom", "red"})) continue;
      code_[at].is_read =
          !code_[at].results.empty() && !uses_[code_[at].results[0]].readers.empty();
      if (is_floating(own) || own.has("cas") || own.has("exch")) continue;
      const ptx::Statement& statement = function_.statements[at];
      const auto base = numbers_.find(base_register(statement));
      const ptx::Operand& value = statement.operands.back();
      code_[at].joins_lanes = base == numbers_.end() || !varies_[base->second] ||
                              (own.has("shared") && own.has("add") && !code_[at].is_read &&
                               value.name.empty() && value.value == 1);
    }
  }

  [[nodiscard]] std::optional<std::size_t> target_of(std::size_t at) const {
    const ptx::Statement& branch = function_.statements[at];
    if (opcode(at).base() != "bra" || branch.operands.empty()) return std::nullopt;
    const auto& labels = function_.scopes[branch.scope].labels;
    const auto found = labels.find(branch.operands[0].name);
    return found == labels.end() ? std::nullopt : std::optional<std::size_t>(found->second);
  }

  /// In a loop that lanes may leave at different times, a jump checks that they are together before
  /// the first exchange or matrix product of each straight stretch.
  void check_lanes_after(std::size_t branch) {
    const auto first = target_of(branch);
    if (!first || *first > branch || code_[branch].sources.empty() ||
        !varies_[code_[branch].sources[0]])
      return;
    bool is_checked = false;
    for (std::size_t at = *first; at < branch; ++at) {
      if (code_[at].kind == Scheduled::Kind::jump) is_checked = false;
      if (code_[at].kind == Scheduled::Kind::exchange || code_[at].cost.use.tensor > 0)
        code_[at].cost.branches |= !std::exchange(is_checked, true);
    }
  }

  /// What a loop takes in stays in registers, which its loads then cannot have. A value that the
  /// lanes share has a register of another kind.
  void hold_registers_until(std::size_t branch) {
    const auto first = target_of(branch);
    if (!first || *first > branch) return;
    std::set<std::uint32_t> held;
    for (std::size_t at = *first; at < branch; ++at)
      for (const std::uint32_t source : code_[at].sources)
        if (varies_[source] && uses_[source].writers[0] < *first) held.insert(source);
    std::uint32_t words = 0;
    for (const std::uint32_t number : held) words += code_[uses_[number].writers[0]].result_words;
    for (std::size_t at = *first; at < branch; ++at)
      code_[at].held_words = std::max(code_[at].held_words, words);
  }

  void delay_guard(std::size_t at) {
    if (code_[at].results.empty()) return;
    const auto guards = [&](std::size_t user) {
      const auto guard = numbers_.find(function_.statements[user].guard.name);
      return guard != numbers_.end() && guard->second == code_[at].results[0];
    };
    if (std::ranges::any_of(uses_[code_[at].results[0]].readers, guards))
      code_[at].cost.latency += measured::guard_latency;
  }

  [[nodiscard]] bool is_guarded(std::size_t at) const {
    return !function_.statements[at].guard.name.empty();
  }

  [[nodiscard]] bool is_step(std::size_t at) const {
    return opcode(at).base() == "add" && !is_floating(opcode(at)) &&
           code_[at].sources == code_[at].results;
  }

  void drop(std::size_t at) {
    code_[at].kind = Scheduled::Kind::plain;
    code_[at].cost = {};
  }

  void plan_branch(std::size_t at, std::size_t target) {
    if (code_[at].kind != Scheduled::Kind::jump || (target <= at && write_out(target, at))) return;
    if (is_guarded(at))
      target > at ? predicate(at, target) : unroll(target, at);
    else if (at > 0 && opcode(at - 1).base() == "bra")
      drop(at);  // Of two ways on, one needs no jump.
  }

  /// How often a loop goes round, if it counts from one constant to another.
  [[nodiscard]] std::optional<double> constant_trips(std::size_t test) const {
    const auto literal = [&](std::size_t at) -> std::optional<double> {
      const ptx::Operand& last = function_.statements[at].operands.back();
      if (last.kind != ptx::Operand::Kind::integer) return std::nullopt;
      return std::int32_t(last.value);
    };
    if (opcode(test).base() != "setp" || code_[test].sources.size() != 1) return std::nullopt;
    const std::vector<std::size_t>& writers = uses_[code_[test].sources[0]].writers;
    if (writers.size() != 2 || opcode(writers[0]).base() != "mov" || !is_step(writers[1]))
      return std::nullopt;
    const auto first = literal(writers[0]), step = literal(writers[1]), bound = literal(test);
    if (!first || !step || !bound || *step == 0) return std::nullopt;
    return std::abs((*bound - *first) / *step);
  }

  /// A short loop with a constant count is unrolled whole. Returns whether this is one.
  bool write_out(std::size_t first, std::size_t branch) {
    const std::size_t exit = is_guarded(branch) || branch == first ? branch : branch - 1;
    if (!straight_length(first, exit) || opcode(exit).base() != "bra" ||
        code_[exit].sources.empty())
      return false;
    const std::size_t test = uses_[code_[exit].sources[0]].writers.back();
    const std::optional<double> trips = constant_trips(test);
    const auto vanishes = [&](std::size_t at) { return at >= exit || at == test || is_step(at); };
    double kept = 0;
    for (std::size_t at = first; at < exit; ++at)
      if (!vanishes(at)) kept += code_[at].cost.use.issued;
    if (!trips || *trips * kept > longest_written_out) return false;
    for (std::size_t at = first; at <= branch; ++at) {
      if (vanishes(at)) drop(at);
      if (opcode(at).has("const")) make_operand(code_[at]);
    }
    return true;
  }

  /// The machine instructions of these statements, if nothing among them jumps or waits.
  [[nodiscard]] std::optional<double> straight_length(std::size_t first, std::size_t end) const {
    double length = 0;
    for (std::size_t at = first; at < end; ++at) {
      if (code_[at].kind > Scheduled::Kind::store || code_[at].cost.branches) return std::nullopt;
      length += code_[at].cost.use.issued;
    }
    return length;
  }

  /// Predicated instructions issue even if no lane wants them.
  void predicate(std::size_t branch, std::size_t end) {
    const std::optional<double> length = straight_length(branch + 1, end);
    if (code_[branch].sources.empty()) return;
    // Before a second jump it only picks between two ways on.
    if (end == branch + 2 && opcode(branch + 1).base() == "bra") return;
    if (!length || *length > longest_predicated) {
      // Where lanes may part, one instruction prepares their meeting and another waits for it.
      if (varies_[code_[branch].sources[0]] && end < code_.size() && opcode(end).base() != "ret")
        code_[branch].cost = {{.issued = 3}, measured::rejoin_latency};
      return;
    }
    for (std::size_t at = branch + 1; at < end; ++at) {
      code_[at].cost.use.issued = 0;
      if (code_[at].kind != Scheduled::Kind::plain)
        code_[at].sources.push_back(code_[branch].sources[0]);
    }
    code_[branch].kind = Scheduled::Kind::plain;
    code_[branch].cost = {{.issued = *length}};
  }

  void unroll(std::size_t first, std::size_t branch) {
    const std::optional<double> length = straight_length(first, branch);
    if (!length || *length > longest_unrolled || code_[branch].sources.empty()) return;
    const auto writers_inside = [&](std::uint32_t number) {
      std::vector<std::size_t> writers = uses_[number].writers;
      std::erase_if(writers, [&](std::size_t at) { return at < first || at >= branch; });
      return writers;
    };
    const std::vector<std::size_t> tests = writers_inside(code_[branch].sources[0]);
    if (tests.size() != 1 || opcode(tests[0]).base() != "setp") return;
    for (const std::uint32_t compared : code_[tests[0]].sources)
      if (!std::ranges::all_of(writers_inside(compared),
                               [&](std::size_t at) { return is_step(at); }))
        return;

    code_[branch].kind = Scheduled::Kind::repeat;
    for (std::size_t at = first; at <= branch; ++at)
      if (at == branch || at == tests[0] || is_step(at))
        code_[at].cost = {{.issued = code_[at].cost.use.issued / ptxas_unrolling}};
  }

  const ptx::Function& function_;
  std::vector<Scheduled> code_;
  std::unordered_map<std::string_view, std::uint32_t> numbers_;
  std::vector<Uses> uses_;  ///< By register.
  std::vector<bool> varies_;
  std::vector<bool> is_joined_;  ///< By statement: it has taken another in already.
};

}  // namespace

Scheduled schedule_alone(const ptx::Opcode& opcode) {
  const bool is_shared = opcode.has("shared") || opcode.has("shared::cta");
  return {.kind = scheduled_kind(opcode),
          .cost = instruction_cost(opcode),
          .space = std::uint8_t(is_shared ? 1 : 2 * opcode.has("local")),
          .passes_stores = opcode.has("nc") || opcode.base() == "tex",
          .result_words = result_words(opcode),
          .of_products = opcode.base() == "wgmma"};
}

Schedule plan_schedule(const ptx::Function& function) { return Scheduler(function).take(); }

}  // namespace kata::sim
