/// @file
/// A running block, as an instruction's handler sees it: a path of one of its warps.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "simulator/machine/address_layout.hpp"
#include "simulator/machine/block.hpp"
#include "simulator/machine/run.hpp"
#include "simulator/machine/simd.hpp"
#include "simulator/machine/store_buffer.hpp"

namespace kata::sim {

/// How a warp's turn ended.
enum class Turn : std::uint8_t { idle, advanced, spun, interrupted };

/// A region that was used lately.
struct Window {
  std::uint64_t address = 0, size = 0;
  Region* region = nullptr;
  bool is_contested = false;  ///< As Execution::is_contested(); false for shared memory.
};

class Execution {
 public:
  /// Once the journal is this long, the warp's turn is interrupted.
  static constexpr std::size_t full_journal = 1024;

  explicit Execution(Run& run);
  Execution(const Execution&) = delete;
  Execution& operator=(const Execution&) = delete;

  /// Gives the warp a turn, or the rest of an interrupted one.
  Turn run_warp(Warp& running_warp);
  /// Executes the one instruction for which the warp wants the floor.
  void give_floor(Warp& running_warp);
  /// Makes this the current path, for the functions below.
  void focus(const Path& path);

  [[nodiscard]] const Register& operator[](Slot slot) const {
    return banks_[slot.is_constant][slot.index];
  }
  /// Writable; its other lanes belong to other paths.
  [[nodiscard]] Register& target(Slot slot) { return frame_registers_[slot.index]; }
  /// Writes defined values to the active lanes.
  void write(Slot slot, const Values& values) { write(target(slot), values, lanes); }
  void write(Slot slot, const LaneValues& values) { write(slot, split(values)); }
  void write(Register& result, const Values& values, LaneMask which, bool is_wide = true) const {
    write(result.low, values.low, which);
    if (is_wide) write(result.high, values.high, which);
    result.undefined &= ~which;
  }
  void write(Word& to, const Word& from, LaneMask which) const {
    is_alone(which) ? simd::copy(to, &from) : simd::blend(to, from, which);
  }
  /// Writes one defined value to all the active lanes.
  void fill(Slot slot, std::uint64_t value) {
    Register& result = target(slot);
    Values& values = is_alone(lanes) ? result : scratch[0];
    simd::fill(values.low, value);
    simd::fill(values.high, value >> 32);
    is_alone(lanes) ? void(result.undefined = 0) : write(result, values, lanes);
  }
  /// Whether no other lane of the warp has anything to lose.
  [[nodiscard]] bool is_alone(LaneMask which) const { return which == warp->live; }

  /// Of the instruction being executed.
  [[nodiscard]] Point point() const { return {frame, pc - 1}; }
  [[nodiscard]] Step step() const { return step(lanes); }
  [[nodiscard]] Step step(LaneMask which) const {
    return {point().site(), block.index, warp->index, which};
  }

  /// Takes lanes off the running path, to go on later from `point`.
  void park(LaneMask which, Point point, Wait wait = Wait::none, std::uint8_t barrier = 0);
  void jump(LaneMask which, Point point);
  void retire(LaneMask which);
  /// Makes room for the frame's registers and local memory.
  void enter(Frame* entered, LaneMask which);
  /// Notes what an atomic or volatile read saw.
  void poll(std::uint64_t address, std::uint64_t value);
  /// Before anything that must see other blocks' latest writes, or that changes what blocks share.
  /// If this returns false, the handler must return: it is called again when the others pause.
  [[nodiscard]] bool take_floor();

  /// The region that holds the address, or that it most likely overran.
  Region* find_region(std::uint64_t address);
  /// Null unless this is a live region of the block's own device, which holds the address.
  const Window* window_at(std::uint64_t address) {
    Window& window = windows_[(address >> layout::window_shift) * 0x9e3779b97f4a7c15 >> 58];
    if (address - window.address >= window.size) [[unlikely]]
      return open_window(window, address);
    return window.region->freed ? nullptr : &window;
  }
  /// Whether the launch may write the region. Only then do its loads go in the journal.
  [[nodiscard]] bool is_contested(const Region& region) const {
    return strayed_ || run.may_write(region);
  }

  void tell(const Access& access, bool is_contested) {
    const bool is_shared = access.region->space == Space::shared;
    for (Observer* observer : is_shared ? of_shared_ : of_global_) observer->on_access(access);
    if (is_shared ? access.ordering.signals() && matters_to_grid(access) : is_contested)
      add_to_journal(access);
  }
  void tell(const Access& access);
  void tell(const Journal::Event& event);
  template <typename... Parameters, typename... Arguments>
  void tell(void (Observer::*event)(Parameters...), const Arguments&... arguments) {
    tell(Journal::Notice([=](Observer& observer) { (observer.*event)(arguments...); }));
  }
  void tell_of_swap(const Step& step, LaneMask changed) {
    for (Observer* observer : of_instructions_) observer->on_swap(step, changed);
  }
  void tell_of_block(void (Observer::*event)(std::uint64_t)) {
    tell(Journal::BlockEvent{event, block.index});
  }
  /// Tells of a write to global memory, and holds it back unless the block has the floor.
  void write_global(const Access& access, bool is_contested, const std::byte* data,
                    const ByteState* states, const Instruction* atomic = nullptr);
  void commit() { changed_global_memory |= stores.commit(*this); }
  /// Lets the observers beside the block say what they have kept to themselves.
  void end_launch();

  [[noreturn]] void halt(Halt::Reason reason, const std::string& detail = "") const {
    throw Halt(reason, {step()}, detail);
  }

  Run& run;
  Machine& machine;
  Block block;
  Journal journal;
  StoreBuffer stores{journal};
  Origins::Cache known_origins;
  CallTree::Cache known_frames;
  bool has_floor = false;  ///< No other block runs now, and all their writes are in memory.
  bool changed_global_memory = false;
  /// Since the round began: all polls, and those that were at an `mbarrier` or a cluster's barrier.
  std::uint64_t polls = 0, barrier_polls = 0;
  std::array<Values, 2> scratch;  ///< For a handler's own use.
  std::uint64_t executed = 0;     ///< Warp instructions.

  Warp* warp = nullptr;
  Frame* frame = nullptr;
  std::uint32_t pc = 0;  ///< Of the next instruction.
  LaneMask running = 0;  ///< The path's lanes.
  LaneMask lanes = 0;    ///< Those of them that pass the instruction's guard.

 private:
  void resume(Path& path);
  /// Whether the running path can jump there, and need not let another have a turn.
  [[nodiscard]] bool may_go_on_at(const Instruction& target) const {
    return target.rank < rival_rank_ && executed < turn_ends_ && !warp->polled_in_vain;
  }
  /// Until its lanes change.
  template <bool IsAlone>
  void run_path();
  // These do nothing, and return false or null, where the handler is needed.
  template <bool IsAlone>
  bool compute_quickly(const Shortcut& shortcut);
  const Instruction* branch_quickly(const Instruction& branch);
  void execute(const Instruction& instruction);
  void execute_observed();
  Path* next_path();
  void let_starving_paths_run();
  LaneMask passing_lanes(const Guard& guard);
  void add_to_journal(const Access& access);
  [[nodiscard]] bool matters_to_grid(const Access& shared) const;
  const Window* open_window(Window& window, std::uint64_t address);

  std::vector<std::unique_ptr<Observer>> beside_;
  std::vector<Observer*> told_at_once_, of_shared_, of_global_, of_instructions_, of_operands_;
  std::array<Window, 64> windows_{};
  bool strayed_ = false;  ///< It has written where no argument that it writes through points.
  std::array<const Register*, 2> banks_{};
  Register* frame_registers_ = nullptr;
  const Instruction* code_ = nullptr;
  std::uint64_t turn_ends_ = 0;
  /// The running path may jump to lower ranks than this without passing another that is ready.
  std::uint32_t rival_rank_ = 0;
};

}  // namespace kata::sim
