#include "simulator/machine/execution.hpp"

#include <algorithm>
#include <utility>

#include "simulator/machine/address_layout.hpp"
#include "simulator/machine/definedness.hpp"
#include "simulator/machine/hopper/shared_addresses.hpp"
#include "simulator/machine/synchronization.hpp"

namespace kata::sim {
namespace {

/// Instructions after which a warp's turn ends at the next backward jump.
constexpr std::uint32_t turn_length = 8'000;
/// Turns after which a looping path steps aside for the lanes that wait behind it.
constexpr std::uint32_t patience = 16;
constexpr std::uint32_t deepest_call = 4096;
/// What every call keeps on a GPU's stack, besides its variables.
constexpr std::size_t return_address_bytes = 8;

}  // namespace

Execution::Execution(Run& run) : run(run), machine(run.machine) {
  if (run.observers.beside_block) beside_ = run.observers.beside_block(journal);
  for (const auto& observer : beside_) {
    observer->begin_launch(run.launch, machine.calls);
    told_at_once_.push_back(observer.get());
  }
  told_at_once_.insert(told_at_once_.end(), run.observers.in_step.begin(),
                       run.observers.in_step.end());
  for (Observer* observer : told_at_once_) {
    const Interest interest = observer->interest();
    if (interest.shared_accesses) of_shared_.push_back(observer);
    if (interest.global_accesses) of_global_.push_back(observer);
    if (interest.instructions) of_instructions_.push_back(observer);
    if (interest.operands) of_operands_.push_back(observer);
  }
}

void Execution::end_launch() {
  for (const auto& observer : beside_) observer->end_launch();
}

void Execution::focus(const Path& path) {
  frame = path.point.frame;
  pc = path.point.pc + 1;
  lanes = path.lanes;
  code_ = frame->function->code.data();
  frame_registers_ = warp->registers.data() + frame->first_register;
  banks_ = {frame_registers_, (frame->caller ? frame->function->constants : run.constants).data()};
}

void Execution::resume(Path& path) {
  focus(path);
  --pc;
  running = path.lanes;
  if (&path != &warp->paths.back()) path = warp->paths.back();
  warp->paths.pop_back();
  rival_rank_ = UINT32_MAX;
  for (const Path& other : warp->paths)
    if (other.wait == Wait::none)
      rival_rank_ =
          other.point.frame == frame ? std::min(rival_rank_, code_[other.point.pc].rank) : 0;
}

Path* Execution::next_path() {
  Path* best = nullptr;
  for (Path& path : warp->paths)
    if (path.wait == Wait::none && (best == nullptr || is_behind(path.point, best->point)))
      best = &path;
  return best;
}

LaneMask Execution::passing_lanes(const Guard& guard) {
  const Register& predicate = (*this)[guard.predicate];
  if ((predicate.undefined & running) != 0 && !guard.may_be_undefined) [[unlikely]] {
    lanes = running;
    report_use(*this, guard.predicate, Use::branch);
  }
  const LaneMask passing = simd::true_lanes(predicate.low);
  return running & (guard.negated ? ~passing : passing);
}

[[gnu::always_inline]] inline void Execution::execute(const Instruction& instruction) {
  lanes = running;
  if (instruction.guard) {
    lanes = passing_lanes(*instruction.guard);
    if (lanes == 0 && instruction.flow != Flow::jump) return;
  }
  instruction.execute(*this, instruction);
}

template <bool IsAlone>
[[gnu::always_inline]] inline bool Execution::compute_quickly(const Shortcut& shortcut) {
  const auto source = [&](int index) -> const Register& {
    return *reinterpret_cast<const Register*>(
        reinterpret_cast<const std::byte*>(banks_[shortcut.is_constant[index]]) +
        shortcut.sources[index]);
  };
  const Register &a = source(0), &b = source(1), &c = source(2);
  if (((a.undefined | b.undefined | c.undefined) & running) != 0) [[unlikely]]
    return false;
  auto& result = *reinterpret_cast<Register*>(reinterpret_cast<std::byte*>(frame_registers_) +
                                              shortcut.result);
  result.undefined &= IsAlone ? 0 : ~running;
  shortcut.compute(IsAlone ? result : scratch[0], a, b, c, shortcut.mode);
  if constexpr (!IsAlone) {
    simd::blend(result.low, scratch[0].low, running);
    if (shortcut.is_wide) simd::blend(result.high, scratch[0].high, running);
  }
  return true;
}

[[gnu::always_inline]] inline const Instruction* Execution::branch_quickly(
    const Instruction& branch) {
  const Instruction* next = code_ + branch.shortcut.target;
  if (branch.guard) {
    const Register& predicate = (*this)[branch.guard->predicate];
    const LaneMask passing =
        running & (simd::true_lanes(predicate.low) ^ -LaneMask{branch.guard->negated});
    if ((predicate.undefined & running) != 0 || (passing != 0 && passing != running))
      return nullptr;
    if (passing == 0) next = &branch + 1;
  }
  return may_go_on_at(*next) ? next : nullptr;
}

template <bool IsAlone>
void Execution::run_path() {
  const LaneMask path = running;
  for (const Instruction* next = code_ + pc;;) {
    const Instruction& instruction = *next;
    ++executed;
    if (instruction.shortcut.compute != nullptr) {
      ++next;
      if (compute_quickly<IsAlone>(instruction.shortcut)) [[likely]]
        continue;
    } else if (instruction.shortcut.is_branch) {
      next = branch_quickly(instruction);
      if (next != nullptr) [[likely]]
        continue;
    }
    pc = instruction.shortcut.next;
    execute(instruction);
    if (running != path) return;
    next = code_ + pc;
  }
}

void Execution::execute_observed() {
  const Instruction& instruction = code_[pc++];
  ++executed;
  lanes = instruction.guard ? passing_lanes(*instruction.guard) : running;
  const Step now = step();
  if (!instruction.synthetic)
    for (Observer* observer : of_instructions_) observer->on_instruction(now);
  if (lanes == 0 && instruction.flow != Flow::jump) return;
  for (Observer* observer : of_operands_) observer->before_execution(now, *this);
  instruction.execute(*this, instruction);
  for (Observer* observer : of_operands_) observer->after_execution(*this);
}

Turn Execution::run_warp(Warp& running_warp) {
  warp = &running_warp;
  if (warp->wants_floor) return Turn::interrupted;
  if (warp->turn_left == 0) {
    warp->turn_left = turn_length;
    warp->polled_in_vain = false;
    if (warp->paths.size() == 1 && warp->paths[0].wait == Wait::next_turn)
      warp->paths[0].wait = Wait::none;
    for (std::size_t i = warp->paths.size(); i-- > 0;) {
      if (warp->paths[i].wait != Wait::next_turn) continue;
      const Path path = warp->paths[i];
      warp->paths.erase(warp->paths.begin() + static_cast<std::ptrdiff_t>(i));
      park(path.lanes, path.point);
    }
  }
  const std::uint64_t started_at = executed,
                      planned_end = executed + std::exchange(warp->turn_left, 0);
  const bool is_observed = !of_instructions_.empty() || !of_operands_.empty();
  for (turn_ends_ = planned_end; executed < turn_ends_;) {
    Path* next = next_path();
    if (next == nullptr) {
      warp->turns_starving = 0;
      // A barrier may park lanes for the next turn too, but then the block has advanced.
      if (std::ranges::count(warp->paths, Wait::next_turn, &Path::wait) > 0) return Turn::spun;
      return executed == started_at ? Turn::idle : Turn::advanced;
    }
    resume(*next);
    if (is_observed)
      while (running != 0) execute_observed();
    else
      while (running != 0) is_alone(running) ? run_path<true>() : run_path<false>();
  }
  if (executed < planned_end || warp->wants_floor) {
    warp->turn_left = executed < planned_end ? planned_end - executed : 1;
    return Turn::interrupted;
  }
  let_starving_paths_run();
  return Turn::advanced;
}

void Execution::let_starving_paths_run() {
  Path* looping = next_path();
  if (looping == nullptr || ++warp->turns_starving < patience) return;
  warp->turns_starving = 0;
  looping->wait = Wait::next_turn;
  // Only a new turn wakes it, so the others get one that counts as the rest of this.
  if (next_path() != nullptr) warp->turn_left = turn_length;
}

bool Execution::take_floor() {
  if (has_floor) return true;
  park(running, point(), Wait::floor);
  warp->wants_floor = true;
  turn_ends_ = 0;
  return false;
}

void Execution::give_floor(Warp& running_warp) {
  warp = &running_warp;
  warp->wants_floor = false;
  resume(*std::ranges::find(warp->paths, Wait::floor, &Path::wait));
  has_floor = true;
  execute(code_[pc++]);
  park(running, {frame, pc});
}

void Execution::park(LaneMask which, Point point, Wait wait, std::uint8_t barrier) {
  running &= ~which;
  if (which == 0) return;
  if (wait == Wait::none) rival_rank_ = 0;
  for (Path& path : warp->paths) {
    if (path.point != point || path.wait != wait || path.barrier != barrier) continue;
    path.lanes |= which;
    return;
  }
  warp->paths.emplace_back() = {point, which, wait, barrier};
}

void Execution::jump(LaneMask which, Point point) {
  if (which == 0) return;
  const bool loops = point.frame == frame && code_[point.pc].rank <= code_[pc - 1].rank;
  if (loops && std::exchange(warp->polled_in_vain, false))
    return park(which, point, Wait::next_turn);
  // Recursion can take as long as any loop.
  const bool must_yield = executed >= turn_ends_ && (loops || point.frame != frame);
  if (which != running || rival_rank_ != UINT32_MAX || must_yield) return park(which, point);
  if (point.frame != frame) focus({point, which});
  pc = point.pc;
}

void Execution::retire(LaneMask which) {
  running &= ~which;
  warp->live &= ~which;
  if (!warp->paths.empty()) complete_collectives(*this);
}

void Execution::enter(Frame* entered, LaneMask which) {
  if (entered == nullptr) halt(Halt::Reason::unsupported, "this many different chains of calls");
  const Function& function = *entered->function;
  const std::size_t stack_top = std::size_t{entered->first_local} + function.local_bytes;
  const auto overflow = [&](Halt::Reason reason) {
    return Halt(reason, {{entered->first_site, block.index, warp->index, which}});
  };
  if (stack_top > layout::stack_limit || entered->depth > deepest_call)
    throw overflow(Halt::Reason::stack_overflow);
  // The driver makes room for all but recursion. Unoptimised frames are larger than a GPU's.
  if (entered->recursions > 0 && !function.program->syntax().is_debug &&
      entered->recursive_bytes + entered->recursions * return_address_bytes >
          run.launch.stack_bytes)
    throw overflow(Halt::Reason::stack_limit);
  warp->stack.grow(stack_top);
  if (warp->registers.size() < entered->first_register + function.registers) {
    warp->registers.resize(entered->first_register + function.registers);
    if (entered->caller) focus({point(), lanes});
  }
}

void Execution::poll(std::uint64_t address, std::uint64_t value) {
  ++polls;
  const Site site = point().site();
  const std::uint64_t seen = (address * 0x9e3779b97f4a7c15 + value) * 0xbf58476d1ce4e5b9 + site;
  // One instruction may poll several flags in turn, and each needs a slot of its own.
  const std::uint64_t slot = site + (address * 0x9e3779b97f4a7c15 >> 61);
  std::uint64_t& before = warp->polls[slot % warp->polls.size()];
  warp->polled_in_vain |= before == seen;
  before = seen;
}

Region* Execution::find_region(std::uint64_t address) {
  const std::uint64_t tag = layout::tag_of(address);
  if (tag == layout::param_tag) return &run.parameters;
  if (tag != layout::shared_tag) return machine.memory.find(address);
  if (has_real_shared_addresses(run.kernel.info.capability))
    return find_shared_array(block, address);
  for (Region& array : block.shared)
    if (array.address >> layout::window_shift == address >> layout::window_shift) return &array;
  return nullptr;
}

const Window* Execution::open_window(Window& window, std::uint64_t address) {
  Region* region = layout::tag_of(address) == layout::local_tag ? nullptr : find_region(address);
  if (region == nullptr || region->freed || region->space == Space::param ||
      !region->contains(address, 1) || !run.may_reach(*region) || is_remote(*this, *region))
    return nullptr;
  window = {region->address, region->size, region,
            region->space == Space::global && is_contested(*region)};
  return &window;
}

bool Execution::matters_to_grid(const Access& shared) const {
  return shared.ordering.compare_and_swap || run.kernel.info.conduct.orders > Distance::lanes;
}

void Execution::add_to_journal(const Access& access) {
  journal.add(access);
  if (journal.size() >= full_journal) turn_ends_ = 0;
}

void Execution::tell(const Access& access) {
  if (access.region->space != Space::param)
    tell(access, access.writes() || is_contested(*access.region));
}

void Execution::tell(const Journal::Event& event) {
  for (Observer* observer : told_at_once_) Journal::tell(event, *observer);
  journal.add(event);
  if (journal.size() >= full_journal) turn_ends_ = 0;
}

void Execution::write_global(const Access& access, bool is_contested, const std::byte* data,
                             const ByteState* states, const Instruction* atomic) {
  if (!is_contested) [[unlikely]] {
    strayed_ = true;
    windows_ = {};
  }
  tell(access, true);
  stores.add(data, states, atomic);
  if (has_floor) commit();
}

}  // namespace kata::sim
