#include "simulator/machine/store_buffer.hpp"

#include <algorithm>
#include <cstring>

#include "simulator/machine/definedness.hpp"
#include "simulator/machine/execution.hpp"
#include "simulator/machine/update.hpp"

namespace kata::sim {
namespace {

/// With a `Size` of zero, the access's own.
template <std::size_t Size>
LaneMask write_lanes(const Access& access, const std::byte* data) {
  const std::size_t size = Size == 0 ? access.size : Size;
  LaneMask unchanged = 0;
  for (const int lane : Lanes(access.step.lanes)) {
    std::byte* to = access.region->data + access.offset(lane);
    if (std::memcmp(to, data + lane * size, size) == 0) unchanged |= lane_bit(lane);
    std::memcpy(to, data + lane * size, size);
  }
  return unchanged;
}

LaneMask write_data(const Access& access, const std::byte* data) {
  if (access.size == 4 && access.step.lanes == all_lanes &&
      (access.is_run() || std::popcount(access.continues) > 24)) {
    LaneMask unchanged = 0;
    access.for_runs(all_lanes, [&](int lane, int count) {
      std::byte* to = access.region->data + access.offset(lane);
      Word old{};
      count == warp_size ? std::memcpy(&old, to, sizeof old)
                         : std::memcpy(&old[lane], to, 4 * count);
      unchanged |= simd::equal_lanes(&old, data) & all_lanes >> (warp_size - count) << lane;
      count == warp_size ? std::memcpy(to, data, sizeof old)
                         : std::memcpy(to, data + 4 * lane, 4 * count);
    });
    return unchanged;
  }
  return access.size == 4    ? write_lanes<4>(access, data)
         : access.size == 1  ? write_lanes<1>(access, data)
         : access.size == 8  ? write_lanes<8>(access, data)
         : access.size == 16 ? write_lanes<16>(access, data)
                             : write_lanes<0>(access, data);
}

/// Sets the bytes' states. Returns whether any might have been another.
bool write_states(const Access& access, const ByteState* states) {
  ByteStates& known = *access.region->states;
  if (states == nullptr && known.all_defined()) return false;
  bool changed = false;
  access.for_runs(access.step.lanes, [&](int lane, int count) {
    const std::size_t offset = access.offset(lane), bytes = std::size_t{access.size} * count;
    if (states != nullptr) known.write(offset, bytes, states + lane * access.size);
    changed |= states != nullptr || known.define(offset, bytes);
  });
  return changed;
}

std::uint64_t number_at(const std::byte* bytes, std::size_t size) {
  std::uint64_t number = 0;
  size == 4 ? std::memcpy(&number, bytes, 4) : std::memcpy(&number, bytes, size);
  return number;
}

/// Returns whether it changed anything.
template <class Number>
bool reduce_lanes(const Access& access, const Update& update, const std::byte* operands) {
  bool changed = false;
  for (const int lane : Lanes(access.step.lanes)) {
    std::byte* const place = access.region->data + access.offset(lane);
    Number old = 0, operand = 0;
    std::memcpy(&old, place, sizeof old);
    std::memcpy(&operand, operands + lane * sizeof old, sizeof old);
    const Number value = update.apply(old, operand, false);
    std::memcpy(place, &value, sizeof value);
    changed |= value != old;
  }
  return changed;
}

bool reduce(Execution& execution, const Access& access, const Instruction& atomic,
            const std::byte* operands) {
  const auto& update = atomic.as<Update>();
  Region& region = *access.region;
  const bool needs_old = update.needs_old() && !region.states->all_defined();
  bool changed = false;
  for (const int lane : Lanes(needs_old ? access.step.lanes : 0)) {
    if (region.states->are_defined(access.offset(lane), access.size)) continue;
    report_unset_update(execution, access, lane, atomic);
    changed = region.states->define(access.offset(lane), access.size);
  }
  changed |= (access.size == 4   ? reduce_lanes<std::uint32_t>
              : access.size == 8 ? reduce_lanes<std::uint64_t>
                                 : reduce_lanes<std::uint16_t>)(access, update, operands);
  changed |= write_states(access, nullptr);
  region.version += changed;
  return changed;
}

}  // namespace

LaneMask write_memory(const Access& access, const std::byte* data, const ByteState* states) {
  const LaneMask unchanged = write_data(access, data);
  const bool states_changed = write_states(access, states);
  access.region->version += states_changed || unchanged != access.step.lanes;
  return unchanged;
}

template <class Test>
bool StoreBuffer::any_bit(const Access& access, Test test) {
  // Regions start at multiples of a large power of two, so each gets a shift of its own.
  const std::uint64_t shift = access.region->address * 0x9e3779b97f4a7c15 >> 40;
  bool found = false;
  access.for_bytes([&](std::uint64_t first, std::size_t bytes) {
    for (std::uint64_t grain = first / filter_grain; grain * filter_grain < first + bytes; ++grain)
      found |= test((grain + grain / filter_bits * 1021 + shift) % filter_bits);
  });
  return found;
}

void StoreBuffer::add(const std::byte* data, const ByteState* states, const Instruction* atomic) {
  const Access& access = journal_.access_at(journal_.latest());
  const std::size_t size = (last_lane(access.step.lanes) + 1) * access.size;
  writes_.push_back({static_cast<std::uint32_t>(journal_.latest()),
                     static_cast<std::uint32_t>(bytes_.size()), states != nullptr, atomic});
  bytes_.insert(bytes_.end(), data, data + size);
  if (const auto* bytes = reinterpret_cast<const std::byte*>(states))
    bytes_.insert(bytes_.end(), bytes, bytes + size);
}

bool StoreBuffer::may_hold(const Access& load) {
  for (; filtered_ < writes_.size(); ++filtered_) {
    any_bit(journal_.access_at(writes_[filtered_].access), [&](std::size_t bit) {
      filter_[bit] = true;
      return false;
    });
  }
  return any_bit(load, [&](std::size_t bit) { return filter_[bit]; });
}

const ByteState* StoreBuffer::states_of(const Write& write, const Access& access) const {
  if (!write.has_states) return nullptr;
  const std::size_t size = (last_lane(access.step.lanes) + 1) * access.size;
  return reinterpret_cast<const ByteState*>(&bytes_[write.data + size]);
}

void StoreBuffer::read_lines(const Region& region, std::uint64_t offset, std::size_t bytes,
                             std::byte* data, ByteState* states) const {
  while (bytes > 0) {
    const std::size_t first = offset % line_bytes, count = std::min(line_bytes - first, bytes);
    if (const auto line = lines_.find(region.address + offset - first); line != lines_.end()) {
      std::memcpy(data, &line->second.data[first], count);
      std::memcpy(states, &line->second.states[first], count);
    } else {
      std::memcpy(data, region.data + offset, count);
      region.states->read(offset, count, states);
    }
    offset += count, bytes -= count, data += count, states += count;
  }
}

void StoreBuffer::write_lines(const Region& region, std::uint64_t offset, std::size_t bytes,
                              const std::byte* data, const ByteState* states) {
  for (std::size_t done = 0; done < bytes;) {
    const std::size_t first = (offset + done) % line_bytes, start = offset + done - first;
    const std::size_t count = std::min(line_bytes - first, bytes - done);
    const auto [entry, added] = lines_.try_emplace(region.address + start);
    Line& line = entry->second;
    if (added && count < line_bytes) {
      const std::size_t length = std::min(line_bytes, region.size - start);
      std::memcpy(line.data.data(), region.data + start, length);
      region.states->read(start, length, line.states.data());
    }
    std::memcpy(&line.data[first], data + done, count);
    if (states != nullptr)
      std::memcpy(&line.states[first], states + done, count);
    else
      std::memset(&line.states[first], byte_defined, count);
    done += count;
  }
}

void StoreBuffer::update_lines() {
  for (; applied_ < writes_.size(); ++applied_) {
    const Write& write = writes_[applied_];
    const Access& access = journal_.access_at(write.access);
    const ByteState* states = states_of(write, access);
    if (write.atomic == nullptr) {
      access.for_runs(access.step.lanes, [&](int lane, int count) {
        write_lines(*access.region, access.offset(lane), std::size_t{access.size} * count,
                    &bytes_[write.data + lane * access.size],
                    states ? states + lane * access.size : nullptr);
      });
      continue;
    }
    for (const int lane : Lanes(access.step.lanes)) {
      std::uint64_t value = 0;
      auto* const bytes = reinterpret_cast<std::byte*>(&value);
      std::array<ByteState, sizeof value> ignored;
      read_lines(*access.region, access.offset(lane), access.size, bytes, ignored.data());
      const std::uint64_t operand =
          number_at(&bytes_[write.data + lane * access.size], access.size);
      value = write.atomic->as<Update>().apply(value, operand, false);
      write_lines(*access.region, access.offset(lane), access.size, bytes, nullptr);
    }
  }
}

void StoreBuffer::read(const Region& region, std::uint64_t offset, std::size_t bytes,
                       std::byte* data, ByteState* states) {
  update_lines();
  read_lines(region, offset, bytes, data, states);
}

bool StoreBuffer::commit(Execution& execution) {
  bool changed = false;
  for (const Write& write : writes_) {
    // Telling of a fault adds to the journal, which may move its accesses.
    const Access access = journal_.access_at(write.access);
    if (write.atomic != nullptr) {
      changed |= reduce(execution, access, *write.atomic, &bytes_[write.data]);
      continue;
    }
    const LaneMask unchanged = write_memory(access, &bytes_[write.data], states_of(write, access));
    journal_.access_at(write.access).unchanged = unchanged;
    changed |= unchanged != access.step.lanes;
  }
  writes_.clear();
  bytes_.clear();
  if (std::exchange(filtered_, 0) > 0) filter_.reset();
  if (std::exchange(applied_, 0) > 0) lines_.clear();
  return changed;
}

}  // namespace kata::sim
