// Barriers for a block, or for a stated number of its threads.
#include <algorithm>

#include "simulator/machine/definedness.hpp"
#include "simulator/machine/instructions/families.hpp"
#include "simulator/machine/synchronization.hpp"

namespace kata::sim {
namespace {

// Bits of `variant`. The sources are the barrier's number, the thread count (zero for the whole
// block), and a reduction's predicate.
constexpr std::uint32_t aligned = 1, only_arrives = 2, reduces_and = 4, reduces_or = 8;

/// Calls `visit(warp, path)` for the paths that wait at the barrier.
template <typename Visit>
void for_waiting(Block& block, std::uint32_t barrier, Visit visit) {
  for (Warp& warp : block.warps)
    for (Path& path : warp.paths)
      if (path.wait == Wait::barrier && path.barrier == barrier) visit(warp, path);
}

Register& register_of(Warp& warp, const Path& path, Slot slot) {
  return warp.registers[path.point.frame->first_register + slot.index];
}

void reduce(Block& block, std::uint32_t barrier) {
  std::uint64_t threads = 0, agreeing = 0;
  for_waiting(block, barrier, [&](Warp& warp, const Path& path) {
    const Instruction& instruction = path.point.instruction();
    if (instruction.results.empty()) return;
    const Slot slot = instruction.sources[2];
    const Register& predicate = slot.is_constant ? path.point.frame->function->constants[slot.index]
                                                 : register_of(warp, path, slot);
    threads += std::popcount(path.lanes);
    agreeing += std::popcount(path.lanes & true_lanes(predicate.lanes));
  });
  if (threads == 0) return;
  for_waiting(block, barrier, [&](Warp& warp, const Path& path) {
    const Instruction& instruction = path.point.instruction();
    if (instruction.results.empty()) return;
    Register& result = register_of(warp, path, instruction.results[0]);
    for (const int lane : Lanes(path.lanes))
      result.lanes[lane] = (instruction.variant & reduces_and)  ? agreeing == threads
                           : (instruction.variant & reduces_or) ? agreeing > 0
                                                                : agreeing;
    result.undefined &= ~path.lanes;
  });
}

void release(Block& block, std::uint32_t barrier) {
  reduce(block, barrier);
  for_waiting(block, barrier, [](Warp&, Path& path) {
    path = {{path.point.frame, path.point.pc + 1}, path.lanes, Wait::next_turn};
  });
  block.barriers[barrier] = {};
}

Step step_of(const Block& block, const Warp& warp, const Path& path) {
  return {path.point.site(), block.index, warp.index, path.lanes};
}

void open_counted(Execution& execution, Block& block, std::uint32_t barrier) {
  for_waiting(block, barrier, [&](const Warp& warp, const Path& path) {
    execution.tell(&Observer::on_depart, step_of(block, warp, path), std::uint64_t{barrier});
  });
  release(block, barrier);
}

void arrive_at_barrier(Execution& execution, const Instruction& instruction) {
  const int lane = first_lane(execution.lanes);
  const std::uint32_t barrier = execution[instruction.sources[0]].lanes[lane] % barriers_per_block;
  const std::uint32_t threads = execution[instruction.sources[1]].lanes[lane];
  if (!instruction.results.empty()) require_defined(execution, instruction.sources[2], Use::branch);
  if ((instruction.variant & only_arrives) == 0)
    execution.park(execution.lanes, execution.point(), Wait::barrier, barrier);
  if (threads == 0) return;

  // The hardware counts whole warps, so lanes that have exited come along with the first live one.
  const Warp& warp = *execution.warp;
  const LaneMask absent = first_lane(warp.live) == lane ? ~warp.live : 0;
  CountedBarrier& counted = execution.block->barriers[barrier];
  counted.expected = threads;
  counted.arrived += std::popcount(execution.lanes | absent);
  execution.tell(&Observer::on_arrive, execution.step(), std::uint64_t{barrier});
  if (counted.arrived >= threads) open_counted(execution, *execution.block, barrier);
}

/// Exiting counts as arriving. But threads that went round the barrier to code that the waiting
/// ones will also run did not leave early: they skipped it.
bool was_skipped(const Block& block, Point barrier) {
  if (!barrier.frame->function->program->syntax().is_debug) return false;
  while (barrier.frame->caller != nullptr) barrier = barrier.caller();
  return std::ranges::any_of(block.warps, &Warp::returned) &&
         barrier.instruction().rank < barrier.frame->function->last_common_rank;
}

}  // namespace

bool open_block_barrier(Execution& execution, Block& block) {
  const Path* first = nullptr;
  Step first_step;
  std::optional<Step> stray;
  for (const Warp& warp : block.warps) {
    for (const Path& path : warp.paths) {
      if (path.wait != Wait::barrier || block.barriers[path.barrier].expected > 0) return false;
      if (first == nullptr) {
        first = &path;
        first_step = step_of(block, warp, path);
      }
      if (path.barrier != first->barrier) return false;
      if (path.point != first->point && !stray &&
          ((path.point.instruction().variant | first->point.instruction().variant) & aligned) != 0)
        stray = step_of(block, warp, path);
    }
  }
  if (first == nullptr) return false;
  if (stray || was_skipped(block, first->point))
    execution.tell(&Observer::on_divergent_barrier, first_step, stray ? &*stray : nullptr);
  execution.tell(&Observer::on_barrier, block.index);
  release(block, first->barrier);
  return true;
}

bool open_counted_barriers(Execution& execution, Block& block) {
  const auto exited = std::ranges::count(block.warps, LaneMask{0}, &Warp::live);
  for (std::uint32_t barrier = 0; barrier < barriers_per_block; ++barrier) {
    const CountedBarrier counted = block.barriers[barrier];
    if (counted.expected == 0 || counted.arrived + exited * warp_size < counted.expected) continue;
    open_counted(execution, block, barrier);
    return true;
  }
  return false;
}

bool decode_barrier(Decoder& decoder) {
  const ptx::Opcode& opcode = decoder.opcode();
  if ((opcode.base() != "bar" && opcode.base() != "barrier") || opcode.has("warp")) return false;
  if (opcode.has("cluster")) decoder.refuse();
  const bool reduces = opcode.has("red");
  Instruction instruction{.execute = arrive_at_barrier};
  instruction.variant = (opcode.base() == "bar" || opcode.has("aligned") ? aligned : 0) |
                        (opcode.has("arrive") ? only_arrives : 0) |
                        (opcode.has("and") ? reduces_and : 0) | (opcode.has("or") ? reduces_or : 0);
  const std::size_t first = reduces ? 1 : 0;
  const bool has_count = decoder.operand_count() == (reduces ? 4 : 2);
  instruction.sources = {
      decoder.source(decoder.operand(first)),
      has_count ? decoder.source(decoder.operand(first + 1)) : decoder.constant(0)};
  if (reduces) {
    instruction.sources.push_back(decoder.source(decoder.operand(has_count ? 3 : 2)));
    instruction.results = {decoder.result(decoder.operand(0))};
  }
  decoder.emit(std::move(instruction));
  return true;
}

}  // namespace kata::sim
