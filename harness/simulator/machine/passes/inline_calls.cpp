// Puts a function's body in place of a call of it.

#include <algorithm>
#include <map>

#include "simulator/machine/address_layout.hpp"
#include "simulator/machine/instructions/families.hpp"
#include "simulator/machine/passes/flow_graph.hpp"
#include "simulator/machine/passes/passes.hpp"

namespace kata::sim {
namespace {

/// In instructions. A wrapper is inlined however large its caller has grown.
constexpr std::size_t largest_callee = 1500, largest_caller = 8000, largest_wrapper = 16;

/// One call, and the callee's registers, constants and local areas as the caller knows them.
class Splice {
 public:
  /// The callee's local memory starts at `first_local`, as it would in a frame of its own.
  Splice(Body& body, const Instruction& call, std::uint32_t first_local)
      : body_(body),
        call_(call),
        callee_(*call.as<Call>().callee),
        inner_(*callee_.body),
        first_register_(std::exchange(body.registers, body.registers + inner_.registers)),
        first_area_(std::exchange(body.areas, body.areas + inner_.areas)),
        first_local_(first_local) {
    body.local_bytes = std::max(body.local_bytes, first_local + inner_.local_bytes);
    // What is passed in memory stays where the caller has it.
    const auto share = [&](const std::vector<Parameter>& own, const std::vector<Parameter>& its) {
      for (std::size_t i = 0; i < own.size(); ++i)
        if (own[i]) shared_areas_[its[i]->id] = *own[i];
    };
    share(call.as<Call>().signature.arguments, callee_.signature.arguments);
    share(call.as<Call>().signature.returns, callee_.signature.returns);
  }

  /// The targets of what it appends are places in `out`.
  void append_to(std::vector<Instruction>& out) {
    const std::size_t first = out.size();
    std::vector<std::uint32_t> moved;
    for (const Instruction& original : inner_.code) {
      moved.push_back(out.size());
      Instruction instruction = translate(original);
      if (instruction.role == Role::receive) {
        copy(instruction, instruction.results, call_.sources, out);
      } else if (instruction.role == Role::hand_back) {
        copy(instruction, call_.results, instruction.sources, out);
        out.push_back(beside(instruction, make_jump(inner_.code.size())));
      } else {
        out.push_back(std::move(instruction));
      }
    }
    moved.push_back(out.size());
    for (Instruction& instruction : std::span(out).subspan(first))
      for (std::uint32_t& target : instruction.targets) target = moved[target];
  }

 private:
  static void copy(const Instruction& at, const std::vector<Slot>& to,
                   const std::vector<Slot>& from, std::vector<Instruction>& out) {
    for (std::size_t i = 0; i < to.size(); ++i)
      out.push_back(beside(at, make_move(to[i], from[i])));
  }

  void translate(Slot& slot) {
    slot = slot.is_constant ? body_.constant(inner_.constants[slot.index])
                            : Slot{first_register_ + slot.index};
  }

  void translate(LocalArea& area) const {
    const auto shared = shared_areas_.find(area.id);
    area = shared != shared_areas_.end()
               ? shared->second
               : LocalArea{first_area_ + area.id, first_local_ + area.start, area.bytes};
  }

  Instruction translate(Instruction instruction) {
    for (Slot& slot : instruction.results) translate(slot);
    for (Slot& slot : instruction.sources) translate(slot);
    if (instruction.guard) translate(instruction.guard->predicate);
    if (auto* place = std::any_cast<LocalPlace>(&instruction.detail)) translate(place->area);
    if (instruction.role == Role::forget_locals) translate(instruction.as<LocalArea>());
    if (instruction.role == Role::call) {
      Signature& signature = instruction.as<Call>().signature;
      for (std::vector<Parameter>* list : {&signature.arguments, &signature.returns})
        for (Parameter& area : *list)
          if (area) translate(*area);
    }
    std::shared_ptr<const InlinedAt>& chain = chains_[instruction.inlined_at.get()];
    if (!chain)
      chain = std::make_shared<InlinedAt>(InlinedAt{call_.whence, instruction.inlined_at});
    instruction.inlined_at = chain;
    return instruction;
  }

  Body& body_;
  const Instruction& call_;
  const Function& callee_;
  const Body& inner_;
  std::uint32_t first_register_, first_area_, first_local_;
  std::map<std::uint32_t, LocalArea> shared_areas_;
  std::map<const InlinedAt*, std::shared_ptr<const InlinedAt>> chains_;
};

bool same_sizes(const std::vector<Parameter>& own, const std::vector<Parameter>& its) {
  for (std::size_t i = 0; i < own.size(); ++i)
    if (own[i] && own[i]->bytes != its[i]->bytes) return false;
  return true;
}

bool can_inline(const Instruction& instruction, std::size_t caller_size) {
  if (instruction.role != Role::call || instruction.guard) return false;
  const auto& [signature, callee] = instruction.as<Call>();
  if (callee == nullptr) return false;
  prepare(*callee);
  if (!callee->body || !signature.suits(callee->signature) ||
      !same_sizes(signature.arguments, callee->signature.arguments) ||
      !same_sizes(signature.returns, callee->signature.returns))
    return false;
  const std::vector<Instruction>& code = callee->body->code;
  const bool fits = code.size() <= largest_callee && caller_size + code.size() <= largest_caller;
  return (fits || code.size() <= largest_wrapper) &&
         callee->body->local_bytes < layout::stack_limit &&
         std::ranges::none_of(code, [callee = callee](const Instruction& inner) {
           return (inner.role == Role::hand_back && inner.guard) ||
                  (inner.role == Role::call && inner.as<Call>().callee == callee);
         });
}

}  // namespace

void inline_calls(Function& caller, Body& body) {
  const std::uint32_t first_local = body.local_bytes;
  std::vector<Instruction> out;
  std::vector<std::uint32_t> moved, own_jumps;
  std::size_t size = body.code.size();
  for (Instruction& instruction : body.code) {
    moved.push_back(out.size());
    if (!can_inline(instruction, size)) {
      if (!instruction.targets.empty()) own_jumps.push_back(out.size());
      out.push_back(std::move(instruction));
      continue;
    }
    const Function& callee = *instruction.as<Call>().callee;
    size += callee.body->code.size();
    caller.shared_arrays.insert(callee.shared_arrays.begin(), callee.shared_arrays.end());
    Splice(body, instruction, first_local).append_to(out);
  }
  for (const std::uint32_t jump : own_jumps)
    for (std::uint32_t& target : out[jump].targets) target = moved[target];
  body.code = std::move(out);
}

}  // namespace kata::sim
