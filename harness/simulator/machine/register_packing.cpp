#include <vector>

#include "simulator/machine/control_flow.hpp"

namespace kata::sim {
namespace {

constexpr std::uint32_t none = UINT32_MAX;

struct Lifetime {
  std::uint32_t basic_block = none, last_use = 0, home = none;
  bool lasting = false;
};

/// Calls `visit(slot, overwrites)` for the instruction's registers, those that it reads first.
template <typename Visit>
void for_each_register(Instruction& instruction, Visit visit) {
  if (instruction.guarded && !instruction.guard.is_constant) visit(instruction.guard, false);
  for (Slot& slot : instruction.sources)
    if (!slot.is_constant) visit(slot, false);
  for (Slot& slot : instruction.results) visit(slot, !instruction.guarded);
}

std::vector<Lifetime> find_lifetimes(Function& function) {
  std::vector<Lifetime> lifetimes(function.registers);
  for (std::uint32_t index = 0; index < function.lasting_registers; ++index)
    lifetimes[index].lasting = true;
  for (std::uint32_t pc = 0; pc < function.code.size(); ++pc) {
    const std::uint32_t block = function.code[pc].basic_block;
    for_each_register(function.code[pc], [&](Slot slot, bool overwrites) {
      Lifetime& lifetime = lifetimes[slot.index];
      if (lifetime.basic_block == none && overwrites) lifetime.basic_block = block;
      lifetime.lasting |= lifetime.basic_block != block;
      lifetime.last_use = pc;
    });
  }
  return lifetimes;
}

}  // namespace

void pack_registers(Function& function) {
  std::vector<Lifetime> lifetimes = find_lifetimes(function);
  // In order, so that the frame pointer and the parameters keep their numbers.
  std::uint32_t used = 0;
  for (Lifetime& lifetime : lifetimes)
    if (lifetime.lasting) lifetime.home = used++;
  function.lasting_registers = used;

  std::vector<std::uint32_t> vacant, ending;
  for (std::uint32_t pc = 0; pc < function.code.size(); ++pc) {
    for_each_register(function.code[pc], [&](Slot& slot, bool /*overwrites*/) {
      Lifetime& lifetime = lifetimes[slot.index];
      if (lifetime.home == none) {
        if (vacant.empty()) vacant.push_back(used++);
        lifetime.home = vacant.back();
        vacant.pop_back();
      }
      if (!lifetime.lasting && lifetime.last_use == pc) {
        ending.push_back(lifetime.home);
        lifetime.last_use = none;
      }
      slot.index = lifetime.home;
    });
    vacant.insert(vacant.end(), ending.begin(), ending.end());
    ending.clear();
  }
  function.registers = used;
}

}  // namespace kata::sim
