#include "simulator/model/atomic_queues.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

namespace kata::sim {
namespace {

constexpr std::size_t folded_sectors = 4093;
/// Queues overlap only if their blocks run at about the same time. A block need not wait for its
/// atomics, so they meet those of the next wave too.
constexpr std::uint64_t waves_together = 2;
/// Beyond any offset, and such that the starts of arrays fall in different slices.
constexpr std::uint64_t array_spacing = (std::uint64_t{1} << 44) + (5 << 10);

/// Each KiB lies in two slices, in turns of 256 bytes.
std::size_t slice_of(std::uint64_t address) {
  const std::uint64_t piece = (address >> 10 << 1) + (address >> 8 & 1);
  return (piece ^ piece >> 6 ^ piece >> 12) % measured::l2_slices;
}

Request in_array(Request request, std::uint64_t array) {
  for (std::uint64_t& address : request.addresses) address += array * array_spacing;
  return request;
}

/// Of the atomics that reach L2.
std::span<std::uint64_t> sorted_addresses(const Request& request, AtomicForm form,
                                          LaneValues& storage) {
  std::size_t lanes = 0;
  for (const int lane : Lanes(request.lanes)) storage[lanes++] = request.addresses[lane];
  const std::span addresses(storage.data(), form.joins_lanes ? 1 : lanes);
  std::ranges::sort(addresses);
  return addresses;
}

}  // namespace

void AtomicQueues::add(const Request& request, std::uint64_t array, AtomicForm form,
                       Counts& counts) {
  const Request placed = in_array(request, array);
  LaneValues storage{};
  const std::span addresses = sorted_addresses(placed, form, storage);
  const bool counts_once = !form.is_floating && addresses.front() == addresses.back();
  for (const std::uint64_t address : addresses.first(counts_once ? 1 : addresses.size()))
    ++by_address_[form.is_floating][address];
  enqueue(placed, addresses, form, counts);
}

void AtomicQueues::add_skipped(const Request& look, std::uint64_t array, AtomicForm form,
                               Counts& counts) {
  Request placed = in_array(look, array);
  for (const int lane : Lanes(look.lanes))
    if (!by_address_[form.is_floating].contains(placed.addresses[lane]))
      placed.lanes &= ~lane_bit(lane);
  LaneValues storage{};
  if (placed.lanes != 0) enqueue(placed, sorted_addresses(placed, form, storage), form, counts);
}

void AtomicQueues::enqueue(const Request& request, std::span<const std::uint64_t> addresses,
                           AtomicForm form, Counts& counts) {
  if (form.is_floating) float_steps_.resize(folded_sectors);
  double all_steps = 0;
  for (std::size_t first = 0, end = 0; first < addresses.size(); first = end) {
    const std::uint64_t sector = addresses[first] / sector_bytes;
    std::uint64_t steps = 0;
    for (std::uint64_t same = 0; end < addresses.size() && addresses[end] / sector_bytes == sector;
         ++end) {
      same = end > first && addresses[end] == addresses[end - 1] ? same + 1 : 1;
      steps = std::max(steps, same);
    }
    const double in_slice = double(steps) + (form.swaps ? measured::swap_operands : 0);
    all_steps += in_slice;
    slice_steps_[slice_of(addresses[first])] += in_slice;
    if (form.is_floating) float_steps_[sector % folded_sectors] += steps;
  }
  const double weight = form.is_returned && !form.swaps ? measured::returned_atomic : 1;
  double whole = 0;
  steps_to_count_ = std::modf(steps_to_count_ + weight * all_steps, &whole);
  counts.l2_atomic_steps += std::uint64_t(whole);
  if (!form.swaps) return;
  swap_loops_.attempt(request.lanes, request.addresses, all_steps);
  swap_counts_ = &counts;
}

void AtomicQueues::finish(KernelCounts& kernel) {
  const auto longest = [](const auto& queues) {
    std::uint64_t most = 0;
    for (const auto& [address, length] : queues) most = std::max(most, length);
    return most;
  };
  kernel.busiest_address_integer_atomics = longest(by_address_[0]);
  kernel.busiest_address_float_atomics = longest(by_address_[1]);
  close_queues();
  kernel.busiest_atomic_queue = longest_queues_;
}

void AtomicQueues::end_block() {
  if (++recent_blocks_ == waves_together * wave_) close_queues();
}

void AtomicQueues::close_queues() {
  const double waves = std::max(1.0, double(std::exchange(recent_blocks_, 0)) / double(wave_));
  double longest = 0, retried = 0;
  for (const SwapLoops::Retries& retries : swap_loops_.take_retries(waves)) {
    slice_steps_[slice_of(retries.address)] += retries.steps;
    retried += retries.steps;
    longest = std::max(longest, retries.serial);
  }
  if (retried > 0) swap_counts_->l2_atomic_steps += std::llround(retried);
  const double floats = float_steps_.empty() ? 0 : double(std::ranges::max(float_steps_));
  longest_queues_ += std::max({longest, measured::atomic_step * std::ranges::max(slice_steps_),
                               measured::float_atomic_step * floats});
  slice_steps_ = {};
  float_steps_.clear();
}

}  // namespace kata::sim
