// cp.async. The source is read at once; the shared bytes arrive when the thread waits for them.
#include <algorithm>
#include <cstring>

#include "simulator/machine/addressing.hpp"
#include "simulator/machine/instructions/families.hpp"

namespace kata::sim {
namespace {

/// Sources: the shared address, the global one, and the bytes to read (the rest are zeros), or a
/// predicate that asks for zeros alone if `is_signed`. `variant` is the global address's offset.
void start_copy(Execution& execution, const Instruction& instruction) {
  require_defined(execution, instruction.sources[1], Use::address);
  std::array<PendingCopy, warp_size> copies{};
  const auto wanted = [&](int lane) -> std::uint32_t {
    const std::uint32_t value = execution[instruction.sources[2]].lanes[lane];
    if (instruction.is_signed) return value != 0 ? 0 : instruction.bytes;
    return std::min<std::uint32_t>(value, instruction.bytes);
  };
  for (LaneMask remaining = execution.lanes; remaining != 0;) {
    const std::uint32_t size = wanted(first_lane(remaining));
    LaneMask alike = 0;
    for (const int lane : Lanes(remaining))
      if (wanted(lane) == size) alike |= lane_bit(lane);
    remaining &= ~alike;
    if (size == 0) continue;
    for (Targets from(execution, execution[instruction.sources[1]].lanes,
                      static_cast<std::int32_t>(instruction.variant), Space::global, alike,
                      AccessKind::load, size, instruction.bytes);
         from.next();) {
      Access access = from.access();
      access.asynchronous = true;
      if (from.is_observed()) execution.tell(&Observer::on_access, access);
      for (const int lane : Lanes(from.lanes)) {
        std::memcpy(copies[lane].data.data(), from.data + from.offsets[lane], size);
        for (std::uint32_t byte = 0; byte < size; ++byte)
          if (const ByteState state = from.state[from.offsets[lane] + byte])
            copies[lane].state[byte] = from.origin_of(lane, state);
      }
    }
  }

  const Site site = execution.point().site();
  const ByteState in_flight =
      execution.machine.origins.add(Origin::Kind::copy_in_flight, instruction, site);
  for (Targets to(execution, instruction, AccessKind::store, instruction.bytes); to.next();) {
    Access access = to.access();
    access.asynchronous = true;
    execution.tell(&Observer::on_access, access);
    for (const int lane : Lanes(to.lanes)) {
      PendingCopy& copy = execution.warp->copies[lane].emplace_back(copies[lane]);
      copy.site = site;
      copy.region = to.region;
      copy.offset = to.offsets[lane];
      copy.size = instruction.bytes;
      copy.group = execution.warp->copy_groups[lane];
      std::memset(to.state + copy.offset, in_flight, copy.size);
    }
  }
}

/// Delivers all but the latest `kept` committed groups; with -1, uncommitted copies too.
void land(Execution& execution, std::int32_t kept) {
  LaneValues offsets{};
  for (const int lane : Lanes(execution.lanes)) {
    std::erase_if(execution.warp->copies[lane], [&](const PendingCopy& copy) {
      if (static_cast<std::int32_t>(execution.warp->copy_groups[lane] - copy.group) <= kept)
        return false;
      offsets[lane] = copy.offset;
      Step step = execution.step(lane_bit(lane));
      step.site = copy.site;
      execution.tell(&Observer::on_copy_landed,
                     Access{step, AccessKind::store, copy.region, &offsets, copy.size, true});
      std::memcpy(copy.region->data + copy.offset, copy.data.data(), copy.size);
      std::memcpy(copy.region->state + copy.offset, copy.state.data(), copy.size);
      return true;
    });
  }
}

void commit_group(Execution& execution, const Instruction& /*instruction*/) {
  for (const int lane : Lanes(execution.lanes)) ++execution.warp->copy_groups[lane];
}

void wait_for_groups(Execution& execution, const Instruction& instruction) {
  land(execution, static_cast<std::int32_t>(instruction.offset));
}

}  // namespace

void land_async_copies(Execution& execution) { land(execution, -1); }

bool decode_async_copy(Decoder& decoder) {
  const ptx::Opcode& opcode = decoder.opcode();
  if (opcode.base() != "cp" || opcode.has("bulk") || opcode.has("mbarrier")) return false;
  if (opcode.has("commit_group")) {
    decoder.emit({.execute = commit_group});
  } else if (opcode.has("wait_all") || opcode.has("wait_group")) {
    decoder.emit({.execute = wait_for_groups,
                  .offset = opcode.has("wait_all")
                                ? -1
                                : static_cast<std::int32_t>(decoder.operand(0).value)});
  } else {
    const std::uint64_t size = decoder.operand(2).value;
    if (size != 4 && size != 8 && size != 16) decoder.refuse();
    const Instruction from = decoder.access(nullptr, decoder.operand(1), Space::global);
    Instruction copy = decoder.access(start_copy, decoder.operand(0), Space::shared);
    const bool has_limit = decoder.operand_count() > (opcode.has("L2::cache_hint") ? 4 : 3);
    copy.sources.push_back(from.sources[0]);
    copy.sources.push_back(has_limit ? decoder.source(decoder.operand(3)) : decoder.constant(size));
    copy.is_signed = has_limit && decoder.is_predicate(decoder.operand(3));
    copy.variant = from.offset;
    copy.bytes = size;
    decoder.emit(std::move(copy));
  }
  return true;
}

}  // namespace kata::sim
