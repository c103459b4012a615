#include "simulator/machine/grid/block_runner.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <string_view>

#include "simulator/machine/address_layout.hpp"
#include "simulator/machine/hopper/cluster.hpp"
#include "simulator/machine/hopper/shared_addresses.hpp"
#include "simulator/machine/synchronization.hpp"

namespace kata::sim {
namespace {

/// Passes in a row that only spin, after which a block is suspected of an endless loop.
constexpr int suspicious_passes = 4;
/// So many states are enough for any loop whose period can be waited for.
constexpr std::size_t most_states = 1 << 12;

class Hasher {
 public:
  void add(std::span<const std::byte> bytes) {
    add(std::hash<std::string_view>()({reinterpret_cast<const char*>(bytes.data()), bytes.size()}));
  }
  void add(std::uint64_t word) { value = (std::rotl(value, 23) ^ word) * 0x9e3779b97f4a7c15; }

  std::uint64_t value = 0;
};

std::size_t shared_bytes(const Run& run) {
  return run.kernel.shared_arrays.back().offset + run.launch.dynamic_shared_bytes;
}

bool is_ready(const Path& path) { return path.wait == Wait::none || path.wait == Wait::next_turn; }

}  // namespace

BlockRunner::BlockRunner(Run& run, std::shared_ptr<Cluster> cluster)
    : execution(run), warp_order_(run.thread_coordinates.size()) {
  execution.block.rank = cluster->blocks.size();
  cluster->blocks.push_back(&execution.block);
  execution.block.cluster = std::move(cluster);
  build();
}

std::size_t BlockRunner::bytes_for(const Run& run) {
  const Function& kernel = *run.kernel.entry;
  const std::size_t warp = kernel.registers * sizeof(Register) + kernel.local_bytes * warp_size;
  constexpr std::size_t with_shadow = 3;
  return run.thread_coordinates.size() * warp + with_shadow * shared_bytes(run);
}

void BlockRunner::build() {
  const Run& run = execution.run;
  Block& block = execution.block;
  const std::vector<SharedArray>& arrays = run.kernel.shared_arrays;
  block.shared_data.resize(shared_bytes(run) + 1);
  for (const SharedArray& array : arrays) {
    const bool is_dynamic = &array == &arrays.back();
    const std::size_t size = is_dynamic ? run.launch.dynamic_shared_bytes : array.size;
    block.shared.push_back({
        .name = array.name,
        .space = Space::shared,
        .kind = is_dynamic ? Region::Kind::dynamic_shared : Region::Kind::variable,
        .address = place_shared_array(run, array, block.rank),
        .size = size,
        .data = &block.shared_data[array.offset],
        .states = &block.shared_states.emplace_back(size),
        .bank_offset = array.offset,
        .is_array = array.is_array,
    });
  }
  block.warps.resize(warp_order_.size());
  for (std::uint32_t index = 0; index < block.warps.size(); ++index) {
    const std::uint64_t threads = volume(run.launch.block) - index * warp_size;
    block.warps[index].index = index;
    block.warps[index].present = threads >= warp_size ? all_lanes : lane_bit(threads) - 1;
  }
}

void BlockRunner::enqueue(std::uint64_t block) {
  if (next_ == queue_.size()) queue_.clear(), next_ = 0;
  queue_.push_back(block);
}

void BlockRunner::start(std::uint64_t index) {
  const Run& run = execution.run;
  if (run.entry == nullptr) throw Halt(Halt::Reason::unsupported, {}, "this much code");
  Block& block = execution.block;
  const Dim3& grid = run.launch.grid;
  block.index = index;
  block.coordinates = {static_cast<std::uint32_t>(index % grid[0]),
                       static_cast<std::uint32_t>(index / grid[0] % grid[1]),
                       static_cast<std::uint32_t>(index / grid[0] / grid[1])};
  block.barriers = {};
  block.operations_in_flight = 0;
  // As a float this is NaN, so that a copy of an unwritten cell does not pass for a zero.
  std::ranges::fill(block.shared_data, std::byte{0xff});
  for (const Region& array : block.shared) {
    // Cooperative groups clear their barriers there a bit at a time, whatever the other bits hold.
    const bool is_scratch =
        run.kernel.shared_arrays[&array - block.shared.data()].window == layout::reserved_window;
    array.states->fill(0, array.size, is_scratch ? byte_defined : byte_never_written);
  }
  is_running_ = true;
  forget_states();
  std::iota(warp_order_.begin(), warp_order_.end(), 0);
  if (run.options.schedule != 0) {
    random_.seed((run.options.schedule + index) * 0x9e3779b97f4a7c15 >> 33);
    std::ranges::shuffle(warp_order_, random_);
  }
  execution.tell_of_block(&Observer::begin_block);
  for (Warp& warp : block.warps) {
    warp.live = warp.present;
    warp.clock_reads = warp.returned = warp.turn_left = warp.turns_starving = 0;
    warp.paths.assign(1, {{run.entry, 1}, warp.present});
    warp.polls = {};
    warp.in_flight.clear();
    warp.at_cluster_barrier = 0;
    warp.products = {};
    execution.warp = &warp;
    execution.enter(run.entry, warp.present);
  }
}

void BlockRunner::run_slice(std::uint64_t instructions) try {
  const std::uint64_t until = execution.executed + instructions;
  while (is_busy() && !is_stuck_) {
    if (!is_running_) start(queue_[next_++]);
    if (!run_pass(until) || !end_pass()) return;
  }
} catch (const Halt& thrown) {
  halt = thrown;
} catch (const std::bad_alloc&) {
  halt = Halt(Halt::Reason::out_of_memory, {});
}

bool BlockRunner::run_pass(std::uint64_t until) {
  while (next_warp_ < warp_order_.size()) {
    if (execution.executed >= until || execution.journal.size() >= Execution::full_journal)
      return false;
    Warp& warp = execution.block.warps[warp_order_[next_warp_]];
    const Turn turn = warp.live != 0 ? execution.run_warp(warp) : Turn::idle;
    pass_advanced_ |= turn == Turn::advanced;
    pass_spun_ |= turn == Turn::spun;
    next_warp_ += turn != Turn::interrupted || warp.wants_floor;
  }
  next_warp_ = 0;
  if (execution.run.options.schedule != 0) std::ranges::shuffle(warp_order_, random_);
  return true;
}

bool BlockRunner::end_pass() {
  const bool any_spun = std::exchange(pass_spun_, false);
  bool advanced = std::exchange(pass_advanced_, false), any_live = false, any_ready = false;
  for (const Warp& warp : execution.block.warps) {
    any_live |= warp.live != 0;
    any_ready |= warp.wants_floor || std::ranges::any_of(warp.paths, is_ready);
  }
  if (!any_live) {
    end_block();
    return activity.advanced = true;
  }
  if (!any_ready) {
    advanced = open_block_barrier(execution) || abandon_collectives(execution) ||
               open_counted_barriers(execution);
    if (!advanced) throw Halt(Halt::Reason::deadlock, threads(true));
  }
  activity.advanced |= advanced;
  activity.spun |= any_spun;
  idle_passes_ = advanced ? 0 : idle_passes_ + any_spun;
  if (execution.executed >= next_look_ || idle_passes_ == suspicious_passes) look_for_repeat();
  // Blocks that only spin are probably waiting for one another.
  return any_ready ? !wants_floor() && (advanced || !execution.has_floor) : true;
}

bool BlockRunner::wants_floor() const {
  return is_running_ && std::ranges::any_of(execution.block.warps, &Warp::wants_floor);
}

void BlockRunner::give_floor() try {
  for (const std::uint32_t index : warp_order_)
    if (Warp& warp = execution.block.warps[index]; warp.wants_floor) execution.give_floor(warp);
} catch (const Halt& thrown) {
  halt = thrown;
}

void BlockRunner::end_block() {
  for (Warp& warp : execution.block.warps) warp.wants_floor = false;
  execution.tell_of_block(&Observer::end_block);
  is_running_ = false;
  next_warp_ = 0;
  ++activity.finished;
}

void BlockRunner::forget_states() {
  if (!states_.empty()) states_ = {};
  is_stuck_ = false;
  idle_passes_ = 0;
  // An instruction takes ten times as long as hashing a byte.
  between_looks_ = bytes_for(execution.run);
  next_look_ = execution.executed + between_looks_;
}

void BlockRunner::look_for_repeat() {
  const std::optional<std::uint32_t> steering = execution.run.kernel.entry->steering_registers;
  Hasher hasher;
  if (!steering) hasher.add(execution.block.shared_data);
  for (const Warp& warp : execution.block.warps) {
    for (const Path& path : warp.paths)
      hasher.add(std::uint64_t(path.wait) << 60 | std::uint64_t{path.point.site()} << 32 |
                 path.lanes);
    hasher.add(warp.paths.size() > 1 ? warp.turns_starving : 0);
    for (const Values& each :
         std::span(warp.registers).first(steering.value_or(warp.registers.size())))
      hasher.add(std::as_bytes(std::span(&each, 1)));
    if (!steering) hasher.add(warp.stack.contents());
  }
  if (std::exchange(idle_passes_, 0) < suspicious_passes) between_looks_ += between_looks_ / 8;
  next_look_ = execution.executed + between_looks_;
  if (states_.size() == most_states) states_.clear();
  is_stuck_ = !states_.insert(hasher.value).second;
}

std::vector<Step> BlockRunner::threads(bool waiting) const {
  std::vector<Step> steps;
  for (const Warp& warp : execution.block.warps)
    for (const Path& path : warp.paths)
      if (is_running_ && (path.wait >= Wait::barrier) == waiting)
        steps.push_back({path.point.site(), execution.block.index, warp.index, path.lanes});
  return steps;
}

}  // namespace kata::sim
