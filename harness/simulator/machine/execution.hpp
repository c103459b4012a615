/// @file
/// One launch in progress, as an instruction's handler sees it: a path of a warp of a block.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "simulator/machine/block.hpp"
#include "simulator/machine/machine.hpp"

namespace kata::sim {

class Execution {
 public:
  Execution(Machine& machine, const Kernel& kernel, const Launch& launch, const RunOptions& options,
            const std::vector<Observer*>& observers);

  /// Gives the warp a turn. Returns whether it did anything but spin.
  bool run_warp(Block& running_block, Warp& running_warp);

  /// Makes this the current path, for the functions below.
  void focus(const Path& path);

  [[nodiscard]] const Register& operator[](Slot slot) const {
    return banks_[slot.is_constant][slot.index];
  }
  /// Writable; its other lanes belong to other paths.
  [[nodiscard]] Register& target(Slot slot) { return frame_registers_[slot.index]; }
  /// Writes defined values to the active lanes.
  void write(Slot slot, const LaneValues& values) { write(target(slot), values, lanes); }
  void write(Register& result, const LaneValues& values, LaneMask which) const {
    if (is_alone(which))
      result.lanes = values;
    else
      for (const int lane : Lanes(which)) result.lanes[lane] = values[lane];
    result.undefined &= ~which;
  }
  /// Whether no other lane of the warp has anything to lose.
  [[nodiscard]] bool is_alone(LaneMask which) const { return which == warp->live; }

  /// Of the instruction being executed.
  [[nodiscard]] Point point() const { return {frame, pc - 1}; }
  [[nodiscard]] Step step() const { return step(lanes); }
  [[nodiscard]] Step step(LaneMask which) const {
    return {point().site(), block->index, warp->index, which};
  }

  /// Takes lanes off the running path, to go on later from `point`.
  void park(LaneMask which, Point point, Wait wait = Wait::none, std::uint32_t barrier = 0);
  void jump(LaneMask which, Point point);
  void retire(LaneMask which);
  /// Sets up the frame's registers and local memory for these lanes.
  void enter(Frame* entered, LaneMask which);
  /// Notes what an atomic or volatile read saw.
  void poll(std::uint64_t address, std::uint64_t value);

  template <typename... Parameters, typename... Arguments>
  void tell(void (Observer::*event)(Parameters...), const Arguments&... arguments) const {
    for (Observer* observer : observers_) (observer->*event)(arguments...);
  }

  [[noreturn]] void halt(Halt::Reason reason, const std::string& detail = "") const {
    throw Halt(reason, {step()}, detail);
  }

  Machine& machine;
  const Kernel& kernel;
  const Launch& launch;
  const RunOptions& options;
  Region parameters;
  std::uint64_t grid_workspace = 0;  ///< Where cooperative groups keep the grid's barrier.
  /// `threadIdx.x`, `.y` and `.z` of each warp of a block.
  std::vector<std::array<LaneValues, 3>> thread_coordinates;
  std::array<Region*, 4> recent_regions{};
  bool changed_global_memory = false;

  Block* block = nullptr;
  Warp* warp = nullptr;
  Frame* frame = nullptr;
  std::uint32_t pc = 0;  ///< Of the next instruction.
  LaneMask running = 0;  ///< The path's lanes.
  LaneMask lanes = 0;    ///< Those of them that pass the instruction's guard.

 private:
  template <bool TellInstructions>
  void run_path();
  Path* next_path();
  LaneMask guard_of(const Instruction& instruction);
  void grow_stack(std::size_t bytes);

  const std::vector<Observer*>& observers_;
  bool tell_instructions_ = false;
  std::array<const Register*, 2> banks_{};
  Register* frame_registers_ = nullptr;
  const Instruction* code_ = nullptr;
  std::uint64_t turn_ends_ = 0;
  bool polled_in_vain_ = false;
};

/// The lanes in which a predicate is true.
inline LaneMask true_lanes(const LaneValues& predicate) {
  static constexpr LaneValues bits = [] {
    LaneValues each{};
    for (int lane = 0; lane < warp_size; ++lane) each[lane] = lane_bit(lane);
    return each;
  }();
  std::uint64_t mask = 0;
  for (int lane = 0; lane < warp_size; ++lane) mask |= -(predicate[lane] & 1) & bits[lane];
  return mask;
}

constexpr std::uint64_t extend(std::uint64_t value, int bytes, bool is_signed) {
  const int spare = 64 - 8 * bytes;
  return is_signed ? static_cast<std::int64_t>(value << spare) >> spare : value << spare >> spare;
}

}  // namespace kata::sim
