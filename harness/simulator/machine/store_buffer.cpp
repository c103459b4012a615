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
  if (access.size == 4 && access.step.lanes == all_lanes && access.is_run()) {
    std::byte* to = access.region->data + access.first;
    const LaneMask unchanged = simd::equal_lanes(to, data);
    std::memcpy(to, data, sizeof(Word));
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
  const auto set = [&](int lane, std::size_t bytes) {
    const std::uint64_t offset = access.offset(lane);
    if (states != nullptr)
      known.write(offset, bytes, states + lane * access.size);
    else if (!known.define(offset, bytes))
      return;
    changed = true;
  };
  if (access.is_run())
    set(first_lane(access.step.lanes), access.reach);
  else
    for (const int lane : Lanes(access.step.lanes)) set(lane, access.size);
  return changed;
}

std::uint64_t number_at(const std::byte* bytes, std::size_t size) {
  std::uint64_t number = 0;
  size == 4 ? std::memcpy(&number, bytes, 4) : std::memcpy(&number, bytes, size);
  return number;
}

/// Returns whether it changed anything.
bool reduce(Execution& execution, const Access& access, const Instruction& atomic,
            const std::byte* operands) {
  const auto& update = atomic.as<Update>();
  Region& region = *access.region;
  const bool needs_old = update.kind != Update::Kind::exchange && !region.states->all_defined();
  bool changed = false;
  for (const int lane : Lanes(access.step.lanes)) {
    const std::uint64_t offset = access.offset(lane);
    if (needs_old && !region.states->are_defined(offset, access.size)) {
      report_unset_update(execution, access, lane, atomic);
      region.states->define(offset, access.size);
    }
    const std::uint64_t old = number_at(region.data + offset, access.size);
    const std::uint64_t value =
        update.apply(old, number_at(operands + lane * access.size, access.size), false);
    access.size == 4 ? std::memcpy(region.data + offset, &value, 4)
                     : std::memcpy(region.data + offset, &value, access.size);
    changed |= extend(value, access.size, false) != old;
  }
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
  const auto any_in = [&](std::uint64_t first, std::size_t bytes) {
    for (std::uint64_t grain = first / filter_grain; grain * filter_grain < first + bytes; ++grain)
      if (test((grain + grain / filter_bits * 1021 + shift) % filter_bits)) return true;
    return false;
  };
  if (access.scatter == nullptr) return any_in(access.first, access.reach);
  for (const int lane : Lanes(access.step.lanes))
    if (any_in(access.offset(lane), access.size)) return true;
  return false;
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
    const bool at_once = access.is_run() && write.atomic == nullptr;
    for (const int lane : Lanes(access.step.lanes)) {
      const std::byte* data = &bytes_[write.data + lane * access.size];
      std::uint64_t value = 0;
      if (write.atomic != nullptr) {
        std::array<ByteState, sizeof value> ignored;
        read_lines(*access.region, access.offset(lane), access.size,
                   reinterpret_cast<std::byte*>(&value), ignored.data());
        value = write.atomic->as<Update>().apply(value, number_at(data, access.size), false);
        data = reinterpret_cast<const std::byte*>(&value);
      }
      write_lines(*access.region, access.offset(lane), at_once ? access.reach : access.size, data,
                  states ? states + lane * access.size : nullptr);
      if (at_once) break;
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
