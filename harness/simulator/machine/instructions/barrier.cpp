// Barriers for a block, or for a stated number of its threads.
#include <algorithm>

#include "simulator/machine/definedness.hpp"
#include "simulator/machine/instructions/families.hpp"
#include "simulator/machine/synchronization.hpp"

namespace kata::sim {
namespace {

/// The sources are the barrier's number, the thread count (zero for the whole block), and a
/// reduction's predicate.
struct BlockBarrier {
  enum class Reduction : std::uint8_t { count, all, any };
  bool aligned = false, only_arrives = false;
  Reduction reduction = Reduction::count;
};

bool is_aligned(const Path& path) { return path.point.instruction().as<BlockBarrier>().aligned; }

/// Calls `visit(warp, path)` for the paths that wait at the barrier.
template <typename Visit>
void for_waiting(Block& block, std::uint32_t barrier, Visit visit) {
  for (Warp& warp : block.warps)
    for (Path& path : warp.paths)
      if (path.wait == Wait::barrier && path.barrier == barrier) visit(warp, path);
}

/// Calls `visit(instruction)` for each path that waits for a reduction, with the path in focus.
template <typename Visit>
void for_reducing(Execution& execution, std::uint32_t barrier, Visit visit) {
  Warp* const running_warp = execution.warp;
  const Path running{execution.point(), execution.lanes};
  bool has_moved = false;
  for_waiting(execution.block, barrier, [&](Warp& warp, const Path& path) {
    if (path.point.instruction().results.empty()) return;
    execution.warp = &warp;
    execution.focus(path);
    visit(path.point.instruction());
    has_moved = true;
  });
  execution.warp = running_warp;
  if (has_moved) execution.focus(running);
}

void reduce(Execution& execution, std::uint32_t barrier) {
  std::uint64_t threads = 0, agreeing = 0;
  for_reducing(execution, barrier, [&](const Instruction& instruction) {
    const LaneMask ayes = simd::true_lanes(execution[instruction.sources[2]].low);
    threads += std::popcount(execution.lanes);
    agreeing += std::popcount(execution.lanes & ayes);
  });
  if (threads == 0) return;
  for_reducing(execution, barrier, [&](const Instruction& instruction) {
    using enum BlockBarrier::Reduction;
    const auto reduction = instruction.as<BlockBarrier>().reduction;
    execution.fill(instruction.results[0], reduction == all   ? agreeing == threads
                                           : reduction == any ? agreeing > 0
                                                              : agreeing);
  });
}

void release(Execution& execution, std::uint32_t barrier) {
  Block& block = execution.block;
  reduce(execution, barrier);
  for_waiting(block, barrier, [](Warp&, Path& path) {
    path = {{path.point.frame, path.point.pc + 1}, path.lanes, Wait::next_turn};
  });
  block.barriers[barrier] = {};
}

Step step_of(const Block& block, const Warp& warp, const Path& path) {
  return {path.point.site(), block.index, warp.index, path.lanes};
}

void open_counted(Execution& execution, std::uint32_t barrier) {
  Block& block = execution.block;
  for_waiting(block, barrier, [&](const Warp& warp, const Path& path) {
    execution.tell(&Observer::on_depart, step_of(block, warp, path), std::uint64_t{barrier});
  });
  release(execution, barrier);
}

void arrive_at_barrier(Execution& execution, const Instruction& instruction) {
  const int lane = first_lane(execution.lanes);
  const std::uint32_t barrier = execution[instruction.sources[0]].low[lane] % barriers_per_block;
  const std::uint32_t threads = execution[instruction.sources[1]].low[lane];
  if (!instruction.results.empty()) require_defined(execution, instruction.sources[2], Use::branch);
  if (!instruction.as<BlockBarrier>().only_arrives)
    execution.park(execution.lanes, execution.point(), Wait::barrier, barrier);
  if (threads == 0) return;

  // The hardware counts whole warps, so lanes that have exited come along with the first live one.
  const Warp& warp = *execution.warp;
  const LaneMask absent = first_lane(warp.live) == lane ? ~warp.live : 0;
  CountedBarrier& counted = execution.block.barriers[barrier];
  counted.expected = threads;
  counted.arrived += std::popcount(execution.lanes | absent);
  execution.tell(&Observer::on_arrive, execution.step(), std::uint64_t{barrier});
  if (counted.arrived >= threads) open_counted(execution, barrier);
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

bool open_block_barrier(Execution& execution) {
  const Block& block = execution.block;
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
      if (path.point != first->point && !stray && (is_aligned(path) || is_aligned(*first)))
        stray = step_of(block, warp, path);
    }
  }
  if (first == nullptr) return false;
  if (stray || was_skipped(block, first->point))
    execution.tell(&Observer::on_divergent_barrier, first_step, stray);
  execution.tell_of_block(&Observer::on_barrier);
  release(execution, first->barrier);
  return true;
}

bool open_counted_barriers(Execution& execution) {
  const Block& block = execution.block;
  const auto exited = std::ranges::count(block.warps, LaneMask{0}, &Warp::live);
  for (std::uint32_t barrier = 0; barrier < barriers_per_block; ++barrier) {
    const CountedBarrier counted = block.barriers[barrier];
    if (counted.expected == 0 || counted.arrived + exited * warp_size < counted.expected) continue;
    open_counted(execution, barrier);
    return true;
  }
  return false;
}

bool decode_barrier(Decoder& decoder) {
  const ptx::Opcode& opcode = decoder.opcode();
  if ((opcode.base() != "bar" && opcode.base() != "barrier") || opcode.has("warp")) return false;
  enum : std::uint8_t { sync, arrive, red };
  decoder.take("cta");
  const auto action = decoder.take_one_of({"sync", "arrive", "red"});
  if (!action) decoder.refuse();
  const bool reduces = action == red;
  BlockBarrier barrier{opcode.base() == "bar" || decoder.take("aligned"), action == arrive};
  if (reduces)
    barrier.reduction =
        BlockBarrier::Reduction(decoder.take_one_of({"popc", "and", "or"}).value_or(0));
  Instruction instruction{.execute = arrive_at_barrier, .detail = barrier};
  const std::size_t first = reduces ? 1 : 0;
  const bool has_count = decoder.operand_count() == (reduces ? 4 : 2);
  instruction.sources = {
      decoder.source(decoder.operand(first)),
      has_count ? decoder.source(decoder.operand(first + 1)) : decoder.constant(0)};
  instruction.effects = {.self_contained = true,
                         .orders = has_count ? Distance::warps : Distance::none};
  if (reduces) {
    instruction.sources.push_back(decoder.source(decoder.operand(has_count ? 3 : 2)));
    instruction.results = {decoder.result(decoder.operand(0))};
  }
  decoder.emit(std::move(instruction));
  return true;
}

}  // namespace kata::sim
