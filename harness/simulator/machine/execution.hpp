/// @file
/// A running block, as an instruction's handler sees it: a path of one of its warps.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "simulator/machine/block.hpp"
#include "simulator/machine/run.hpp"
#include "simulator/machine/simd.hpp"
#include "simulator/machine/store_buffer.hpp"

namespace kata::sim {

/// How a warp's turn ended.
enum class Turn : std::uint8_t { idle, advanced, spun, interrupted };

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
    Values values;
    values.fill(value);
    write(slot, values);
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
  /// As jump(), for the whole running path within its function.
  void jump_to(std::uint32_t target) {
    const std::uint32_t rank = code_[target].rank;
    const bool may_yield = executed >= turn_ends_ || warp->polled_in_vain;
    if (rank < rival_rank_ && !may_yield) [[likely]]
      pc = target;
    else
      jump(running, {frame, target});
  }
  void retire(LaneMask which);
  /// Makes room for the frame's registers and local memory.
  void enter(Frame* entered, LaneMask which);
  /// Notes what an atomic or volatile read saw.
  void poll(std::uint64_t address, std::uint64_t value);
  /// Before anything that must see other blocks' latest writes, or that changes what blocks share.
  /// If this returns false, the handler must return: it is called again when the others pause.
  [[nodiscard]] bool take_floor();

  /// The global or constant region that holds the address, or that it most likely overran.
  Region* find_global(std::uint64_t address) {
    Known& known = known_[(address >> 23) % known_.size()];
    if (address - known.address >= known.size) [[unlikely]]
      look_up(known, address);
    latest_ = &known;
    return known.region;
  }
  /// Whether the launch may write the region. Only then do its loads go in the journal.
  [[nodiscard]] bool is_contested(const Region& region) const {
    return latest_->region == &region ? latest_->contested : run.may_write(region) || strayed_;
  }

  void tell(const Access& access);
  void tell(const Journal::Event& event);
  template <typename... Parameters, typename... Arguments>
  void tell(void (Observer::*event)(Parameters...), const Arguments&... arguments) {
    tell(Journal::Notice([=](Observer& observer) { (observer.*event)(arguments...); }));
  }
  void tell_of_block(void (Observer::*event)(std::uint64_t)) {
    tell(Journal::BlockEvent{event, block.index});
  }
  /// Tells of a write to global memory, and holds it back unless the block has the floor.
  void write_global(const Access& access, const std::byte* data, const ByteState* states,
                    const Instruction* atomic = nullptr);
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
  std::array<Values, 2> scratch;  ///< For a handler's own use.
  std::uint64_t executed = 0;     ///< Warp instructions.

  Warp* warp = nullptr;
  Frame* frame = nullptr;
  std::uint32_t pc = 0;  ///< Of the next instruction.
  LaneMask running = 0;  ///< The path's lanes.
  LaneMask lanes = 0;    ///< Those of them that pass the instruction's guard.

 private:
  /// A region that was used lately.
  struct Known {
    std::uint64_t address = 0, size = 0;
    Region* region = nullptr;
    bool contested = false;
  };

  void resume(Path& path);
  void execute_next();
  void execute_observed();
  Path* next_path();
  void let_starving_paths_run();
  LaneMask passing_lanes(const Guard& guard);
  void add_to_journal(const Access& access);
  void look_up(Known& known, std::uint64_t address);

  std::vector<std::unique_ptr<Observer>> beside_;
  std::vector<Observer*> told_at_once_, of_shared_, of_global_, of_instructions_, of_operands_;
  std::array<Known, 61> known_{};
  const Known* latest_ = known_.data();
  bool strayed_ = false;  ///< It has written where no argument that it writes through points.
  std::array<const Register*, 2> banks_{};
  Register* frame_registers_ = nullptr;
  const Instruction* code_ = nullptr;
  std::uint64_t turn_ends_ = 0;
  /// The running path may jump to lower ranks than this without passing another that is ready.
  std::uint32_t rival_rank_ = 0;
};

}  // namespace kata::sim
