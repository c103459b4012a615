#include "simulator/machine/execution.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "simulator/machine/address_layout.hpp"
#include "simulator/machine/definedness.hpp"
#include "simulator/machine/synchronization.hpp"

namespace kata::sim {
namespace {

/// Instructions after which a warp's turn ends at the next backward jump.
constexpr std::uint64_t turn_length = 20'000;
/// Turns after which a looping path steps aside for the lanes that wait behind it.
constexpr std::uint32_t patience = 16;
constexpr std::uint32_t deepest_call = 4096;

}  // namespace

Execution::Execution(Machine& machine, const Kernel& kernel, const Launch& launch,
                     const RunOptions& options, const std::vector<Observer*>& observers)
    : machine(machine),
      kernel(kernel),
      launch(launch),
      options(options),
      thread_coordinates((volume(launch.block) + warp_size - 1) / warp_size),
      observers_(observers),
      tell_instructions_(std::ranges::any_of(observers, &Observer::wants_instructions)) {
  for (std::uint32_t thread = 0; thread < volume(launch.block); ++thread) {
    auto& coordinates = thread_coordinates[thread / warp_size];
    coordinates[0][thread % warp_size] = thread % launch.block[0];
    coordinates[1][thread % warp_size] = thread / launch.block[0] % launch.block[1];
    coordinates[2][thread % warp_size] = thread / launch.block[0] / launch.block[1];
  }
}

void Execution::focus(const Path& path) {
  frame = path.point.frame;
  pc = path.point.pc + 1;
  lanes = path.lanes;
  code_ = frame->function->code.data();
  frame_registers_ = warp->registers.data() + frame->first_register;
  banks_ = {frame_registers_, frame->function->constants.data()};
}

Path* Execution::next_path() {
  Path* best = nullptr;
  for (Path& path : warp->paths)
    if (path.wait == Wait::none && (best == nullptr || is_behind(path.point, best->point)))
      best = &path;
  return best;
}

bool Execution::run_warp(Block& running_block, Warp& running_warp) {
  block = &running_block;
  warp = &running_warp;
  for (std::size_t i = warp->paths.size(); i-- > 0;) {
    if (warp->paths[i].wait != Wait::next_turn) continue;
    const Path path = warp->paths[i];
    warp->paths.erase(warp->paths.begin() + static_cast<std::ptrdiff_t>(i));
    park(path.lanes, path.point);
  }

  turn_ends_ = machine.clock + turn_length;
  const std::uint64_t started_at = machine.clock;
  polled_in_vain_ = false;
  while (machine.clock < turn_ends_) {
    Path* next = next_path();
    if (next == nullptr) {
      warp->slices_starving = 0;
      // A barrier may park lanes for the next turn too, but then the block has advanced.
      return machine.clock != started_at &&
             std::ranges::count(warp->paths, Wait::next_turn, &Path::wait) == 0;
    }
    focus(*next);
    --pc;
    running = next->lanes;
    *next = warp->paths.back();
    warp->paths.pop_back();
    tell_instructions_ ? run_path<true>() : run_path<false>();
  }
  if (Path* next = next_path(); next && ++warp->slices_starving % patience == 0) {
    warp->slices_starving = 0;
    next->wait = Wait::next_turn;
    if (next_path() != nullptr) {
      // It would wake again at the start of the next turn, so the others run now.
      const Path looping = *next;
      *next = warp->paths.back();
      warp->paths.pop_back();
      run_warp(running_block, running_warp);
      park(looping.lanes, looping.point);
    }
  }
  return true;
}

LaneMask Execution::guard_of(const Instruction& instruction) {
  const Register& guard = (*this)[instruction.guard];
  if ((guard.undefined & running) != 0) [[unlikely]] {
    lanes = running;
    report_use(*this, instruction.guard, Use::branch);
  }
  const LaneMask passing = true_lanes(guard.lanes);
  return instruction.guard_negated ? ~passing : passing;
}

template <bool TellInstructions>
void Execution::run_path() {
  while (running != 0) {
    const Instruction& instruction = code_[pc++];
    ++machine.clock;
    lanes = instruction.guarded ? running & guard_of(instruction) : running;
    if constexpr (TellInstructions)
      if (!instruction.synthetic) tell(&Observer::on_instruction, step());
    if (lanes != 0 || instruction.flow == Flow::jump) instruction.execute(*this, instruction);
  }
}

void Execution::park(LaneMask which, Point point, Wait wait, std::uint32_t barrier) {
  running &= ~which;
  if (which == 0) return;
  for (Path& path : warp->paths) {
    if (path.point != point || path.wait != wait || path.barrier != barrier) continue;
    path.lanes |= which;
    return;
  }
  warp->paths.push_back({point, which, wait, barrier});
}

void Execution::jump(LaneMask which, Point point) {
  if (which == 0) return;
  const bool loops = point.frame == frame && code_[point.pc].rank <= code_[pc - 1].rank;
  if (loops && std::exchange(polled_in_vain_, false)) return park(which, point, Wait::next_turn);
  if (which != running || !warp->paths.empty() || (loops && machine.clock >= turn_ends_))
    return park(which, point);
  if (point.frame != frame) focus({point, which});
  pc = point.pc;
}

void Execution::retire(LaneMask which) {
  running &= ~which;
  warp->live &= ~which;
  if (!warp->paths.empty()) complete_collectives(*this);
}

void Execution::grow_stack(std::size_t bytes) {
  std::vector<std::byte> stack(bytes * warp_size);
  std::vector<ByteState> state(bytes * warp_size, byte_never_written);
  for (std::size_t lane = 0, old = warp->stack_bytes; lane < warp_size && old > 0; ++lane) {
    std::memcpy(&stack[lane * bytes], &warp->stack[lane * old], old);
    std::memcpy(&state[lane * bytes], &warp->stack_state[lane * old], old);
  }
  warp->stack = std::move(stack);
  warp->stack_state = std::move(state);
  warp->stack_bytes = bytes;
}

void Execution::enter(Frame* entered, LaneMask which) {
  if (entered == nullptr) halt(Halt::Reason::unsupported, "this many different chains of calls");
  const Function& function = *entered->function;
  const std::size_t stack_top = std::size_t{entered->first_local} + function.local_bytes;
  if (stack_top > layout::stack_limit || entered->depth > deepest_call)
    throw Halt(Halt::Reason::stack_overflow,
               {{entered->first_site, block->index, warp->index, which}});

  // The spare bytes keep the lanes' stacks out of each other's cache sets.
  if (stack_top > warp->stack_bytes) grow_stack(2 * stack_top + 64);
  if (function.local_bytes > 0)
    for (const int lane : Lanes(which))
      std::memset(&warp->stack_state[lane * warp->stack_bytes + entered->first_local],
                  byte_never_written, function.local_bytes);

  if (warp->registers.size() < entered->first_register + function.registers) {
    warp->registers.resize(entered->first_register + function.registers);
    if (entered->caller) focus({point(), lanes});
  }
  Register* registers = &warp->registers[entered->first_register];
  for (std::uint32_t i = 0; i < function.lasting_registers; ++i) {
    registers[i].undefined |= which;
    registers[i].described &= ~which;
  }
  LaneValues base;
  base.fill(layout::local_address(0, 0) + entered->first_local);
  write(registers[frame_pointer.index], base, which);
}

void Execution::poll(std::uint64_t address, std::uint64_t value) {
  const Site site = point().site();
  const std::uint64_t seen = (address * 0x9e3779b97f4a7c15 + value) * 0xbf58476d1ce4e5b9 + site;
  std::uint64_t& before = warp->polls[site % warp->polls.size()];
  polled_in_vain_ |= before == seen;
  before = seen;
}

}  // namespace kata::sim
