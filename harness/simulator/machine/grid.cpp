// Runs a grid: one block at a time, and more at once only while they wait for each other.
#include <algorithm>
#include <list>
#include <numeric>
#include <random>
#include <set>
#include <string_view>
#include <unordered_set>

#include "simulator/card/target.hpp"
#include "simulator/machine/address_layout.hpp"
#include "simulator/machine/synchronization.hpp"

namespace kata::sim {
namespace {

/// As many as the card holds at once; a kernel that needs more there hangs there too.
std::uint64_t most_resident_blocks(std::uint64_t warps_each) {
  const Card& card = target().card;
  const std::uint64_t multiprocessors = card.multiprocessors;
  return std::min(multiprocessors * card.residency.blocks,
                  multiprocessors * card.residency.warps / warps_each);
}

/// The least number of instructions between two looks for an endless loop.
constexpr std::uint64_t watch_interval = 200'000;
constexpr std::size_t grid_workspace_bytes = 16;

class Hasher {
 public:
  template <typename T>
  void add(const T* items, std::size_t count) {
    const std::string_view bytes(reinterpret_cast<const char*>(items), count * sizeof(T));
    add(std::hash<std::string_view>()(bytes));
  }
  void add(std::uint64_t word) { value = (std::rotl(value, 23) ^ word) * 0x9e3779b97f4a7c15; }

  std::uint64_t value = 0;
};

class Grid {
 public:
  explicit Grid(Execution& execution)
      : execution_(execution),
        launch_(execution.launch),
        order_(volume(launch_.grid)),
        random_(execution.options.schedule),
        started_at_(execution.machine.clock) {
    std::iota(order_.begin(), order_.end(), 0);
    if (execution.options.schedule != 0) std::ranges::shuffle(order_, random_);
    warp_order_.resize(execution.thread_coordinates.size());
    std::iota(warp_order_.begin(), warp_order_.end(), 0);
  }

  void run() {
    while (admit(resident_.empty() ? 1 : 0) || !resident_.empty()) {
      const std::uint64_t before = execution_.machine.clock;
      bool advanced = false;
      for (auto block = resident_.begin(); block != resident_.end();) {
        advanced |= run_round(*block);
        const auto current = block++;
        if (std::ranges::any_of(current->warps, &Warp::live)) continue;
        execution_.tell(&Observer::end_block, current->index);
        spare_.splice(spare_.end(), resident_, current);
        forget_states();
        advanced = true;
      }
      if (execution_.machine.clock - started_at_ > execution_.options.instruction_budget)
        halt(Halt::Reason::budget);
      if (!advanced && execution_.machine.clock == before) halt(Halt::Reason::deadlock);
      // Blocks that spin may be waiting for one that has not started.
      const bool stuck = repeats_a_state();
      idle_rounds_ = advanced ? 0 : idle_rounds_ + 1;
      if ((stuck || idle_rounds_ > 2) && !admit(resident_.size()) && stuck)
        halt(Halt::Reason::endless_loop);
    }
  }

 private:
  bool admit(std::size_t count) {
    const std::size_t limit =
        launch_.cooperative ? order_.size() : most_resident_blocks(warp_order_.size());
    const std::size_t before = next_;
    for (; count > 0 && next_ < order_.size() && resident_.size() < limit; --count) {
      if (spare_.empty()) build(spare_.emplace_back());
      resident_.splice(resident_.end(), spare_, spare_.begin());
      start(resident_.back(), order_[next_++]);
      forget_states();
    }
    return next_ != before;
  }

  void build(Block& block) const {
    const std::vector<SharedArray>& arrays = execution_.kernel.shared_arrays;
    block.shared_data.resize(arrays.back().offset + launch_.dynamic_shared_bytes + 1);
    block.shared_state.resize(block.shared_data.size());
    for (const SharedArray& array : arrays) {
      const bool is_dynamic = &array == &arrays.back();
      block.shared.push_back({
          .name = array.name,
          .space = Space::shared,
          .kind = is_dynamic ? Region::Kind::dynamic_shared : Region::Kind::variable,
          .address = layout::shared_base + layout::shared_address(array.window),
          .size = is_dynamic ? launch_.dynamic_shared_bytes : array.size,
          .data = &block.shared_data[array.offset],
          .state = &block.shared_state[array.offset],
          .bank_offset = array.offset,
          .is_array = array.is_array,
      });
    }
    block.warps.resize(warp_order_.size());
    for (std::uint32_t index = 0; index < block.warps.size(); ++index) {
      const std::uint64_t threads = volume(launch_.block) - index * warp_size;
      block.warps[index].index = index;
      block.warps[index].present = threads >= warp_size ? all_lanes : lane_bit(threads) - 1;
    }
  }

  void start(Block& block, std::uint32_t index) {
    const Dim3& grid = launch_.grid;
    block.index = index;
    block.coordinates = {index % grid[0], index / grid[0] % grid[1], index / grid[0] / grid[1]};
    block.barriers = {};
    // As a float this is NaN, so that a copy of an unwritten cell does not pass for a zero.
    std::ranges::fill(block.shared_data, std::byte{0xff});
    std::ranges::fill(block.shared_state, byte_never_written);
    // Cooperative groups clear their barriers there a bit at a time, whatever the other bits hold.
    for (const Region& array : block.shared)
      if (array.address == layout::shared_base + layout::shared_address(layout::reserved_window))
        std::fill_n(array.state, array.size, byte_defined);
    execution_.tell(&Observer::begin_block, index);

    Frame* entry = execution_.machine.calls.enter({}, *execution_.kernel.entry);
    if (entry == nullptr) throw Halt(Halt::Reason::unsupported, {}, "this much code");
    execution_.block = &block;
    for (Warp& warp : block.warps) {
      warp.live = warp.present;
      warp.returned = 0;
      warp.paths = {{{entry, 0}, warp.present}};
      warp.polls = {};
      for (auto& copies : warp.copies) copies.clear();
      execution_.warp = &warp;
      execution_.enter(entry, warp.present);
    }
  }

  /// Gives each warp a turn. Returns whether the block did anything but spin.
  bool run_round(Block& block) {
    if (execution_.options.schedule != 0) std::ranges::shuffle(warp_order_, random_);
    bool advanced = false;
    for (const std::uint32_t index : warp_order_)
      if (block.warps[index].live != 0) advanced |= execution_.run_warp(block, block.warps[index]);
    for (const Warp& warp : block.warps)
      for (const Path& path : warp.paths)
        if (path.wait == Wait::none || path.wait == Wait::next_turn) return advanced;
    return abandon_collectives(execution_, block) || open_block_barrier(execution_, block) ||
           open_counted_barriers(execution_, block) || advanced;
  }

  void forget_states() {
    if (!states_.empty()) states_ = {};
    next_look_ = execution_.machine.clock + 5 * watch_interval;
    idle_rounds_ = 0;
  }

  /// The machine is deterministic, so coming back to a state proves that it will do so for ever.
  bool repeats_a_state() {
    if (execution_.machine.clock < next_look_) return false;
    Hasher hasher;
    std::uint64_t registers = 0;
    for (const Block& block : resident_) {
      hasher.add(block.shared_data.data(), block.shared_data.size());
      for (const Warp& warp : block.warps) {
        for (const Path& path : warp.paths)
          hasher.add(std::uint64_t{path.point.site()} << 32 | path.lanes);
        hasher.add(warp.slices_starving);
        for (const Register& each : warp.registers) hasher.add(each.lanes.data(), warp_size);
        hasher.add(warp.stack.data(), warp.stack.size());
        registers += warp.registers.size() + warp.stack.size() / sizeof(LaneValues);
      }
    }
    next_look_ = execution_.machine.clock + std::max(watch_interval, 100 * registers);
    if (std::exchange(execution_.changed_global_memory, false)) states_.clear();
    return !states_.insert(hasher.value).second;
  }

  [[noreturn]] void halt(Halt::Reason reason) const {
    // Threads that run come before those that only wait for them.
    std::vector<Step> threads;
    std::set<Site> sites;
    for (const bool waiting : {false, true})
      for (const Block& block : resident_)
        for (const Warp& warp : block.warps)
          for (const Path& path : warp.paths)
            if ((path.wait >= Wait::barrier) == waiting && sites.insert(path.point.site()).second)
              threads.push_back({path.point.site(), block.index, warp.index, path.lanes});
    throw Halt(reason, threads);
  }

  Execution& execution_;
  const Launch& launch_;
  std::vector<std::uint32_t> order_, warp_order_;
  std::size_t next_ = 0;
  std::mt19937_64 random_;
  std::list<Block> resident_, spare_;
  std::unordered_set<std::uint64_t> states_;
  std::uint64_t started_at_, next_look_ = 0;
  int idle_rounds_ = 0;
};

}  // namespace

void Machine::run(const Kernel& kernel, const Launch& launch, const RunOptions& options,
                  const std::vector<Observer*>& observers) {
  Execution execution(*this, kernel, launch, options, observers);

  const std::size_t size = kernel.parameter_offsets.back();
  std::vector<std::byte> arguments(size);
  std::vector<ByteState> states(size, byte_defined);
  for (std::size_t i = 0; i < launch.arguments.size() && i < kernel.info.parameter_sizes.size();
       ++i)
    std::copy_n(launch.arguments[i].begin(),
                std::min(launch.arguments[i].size(), kernel.info.parameter_sizes[i]),
                arguments.data() + kernel.parameter_offsets[i]);
  execution.parameters = {.name = "the kernel's parameters",
                          .space = Space::param,
                          .kind = Region::Kind::variable,
                          .address = layout::param_base,
                          .size = size,
                          .data = arguments.data(),
                          .state = states.data()};

  if (launch.cooperative) {
    Region& workspace = memory.allocate(grid_workspace_bytes, Region::Kind::heap);
    std::fill_n(workspace.state, workspace.size, byte_defined);
    execution.grid_workspace = workspace.address;
  }
  Grid(execution).run();
}

}  // namespace kata::sim
