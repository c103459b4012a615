// cp.async. The source is read at once; the shared bytes arrive when the thread waits for them.

#include <algorithm>

#include "simulator/machine/addressing.hpp"
#include "simulator/machine/instructions/families.hpp"

namespace kata::sim {
namespace {

/// The sources are the shared address, the global one, and the bytes to read; the rest are zeros.
struct AsyncCopy {
  std::int64_t source_offset = 0;
  std::uint32_t bytes = 0;
  bool may_ignore_source = false;  ///< The third source is a predicate that asks for zeros alone.
};

struct GroupWait {
  std::int32_t kept = 0;  ///< As complete_operations() takes it.
};

void read_source(Execution& execution, const Instruction& instruction, AsyncOperation& operation) {
  const auto& copy = instruction.as<AsyncCopy>();
  const auto wanted = [&](int lane) -> std::uint32_t {
    const std::uint32_t value = execution[instruction.sources[2]].low[lane];
    if (copy.may_ignore_source) return value != 0 ? 0 : copy.bytes;
    return std::min(value, copy.bytes);
  };
  for (LaneMask remaining = execution.lanes; remaining != 0;) {
    const std::uint32_t size = wanted(first_lane(remaining));
    LaneMask alike = 0;
    for (const int lane : Lanes(remaining))
      if (wanted(lane) == size) alike |= lane_bit(lane);
    remaining &= ~alike;
    if (size == 0) continue;
    for (Targets from(execution, execution[instruction.sources[1]], copy.source_offset,
                      Space::global, alike, AccessKind::load, size, copy.bytes);
         from.next();) {
      if (from.access.region != nullptr) {
        from.access.phase = Phase::started;
        execution.tell(from.access);
        operation.sources.emplace_back(from.access);
      }
      for (const int lane : Lanes(from.lanes())) {
        ByteState* states = &operation.states[lane * copy.bytes];
        from.read(lane, &operation.data[lane * copy.bytes], states);
        for (ByteState& state : std::span(states, size))
          if (state != byte_defined) state = from.origin_of(lane, state);
      }
    }
  }
}

void start_copy(Execution& execution, const Instruction& instruction) {
  require_defined(execution, instruction.sources[1], Use::address);
  const std::size_t bytes = instruction.as<AsyncCopy>().bytes;
  AsyncOperation operation{.site = execution.point().site(),
                           .lanes = execution.lanes,
                           .groups = execution.warp->committed_groups,
                           .data = std::vector<std::byte>(warp_size * bytes),
                           .states = std::vector<ByteState>(warp_size * bytes)};
  read_source(execution, instruction, operation);
  const ByteState in_flight = new_origin(execution, Origin::Kind::copy_in_flight);
  for (Targets to(execution, instruction, AccessKind::store, bytes); to.next();) {
    to.access.phase = Phase::started;
    check_against_operations(execution, to.access);
    execution.tell(to.access);
    operation.destinations.emplace_back(to.access);
    for (const int lane : Lanes(to.lanes()))
      to.access.region->states->fill(to.access.offset(lane), bytes, in_flight);
  }
  execution.warp->in_flight.push_back(std::move(operation));
  ++execution.block.operations_in_flight;
}

void commit_group(Execution& execution, const Instruction& /*instruction*/) {
  for (const int lane : Lanes(execution.lanes)) ++execution.warp->committed_groups[lane];
}

void wait_for_groups(Execution& execution, const Instruction& instruction) {
  complete_operations(execution, instruction.as<GroupWait>().kept);
}

Instruction decode_copy(Decoder& decoder) {
  const std::uint64_t size = decoder.operand(2).value;
  if (size != 4 && size != 8 && size != 16) decoder.refuse();
  const bool has_limit = decoder.operand_count() > (decoder.opcode().has("L2::cache_hint") ? 4 : 3);
  decoder.take_cache_hints();
  if (decoder.take_space() != Space::shared || decoder.take_space() != Space::global)
    decoder.refuse();
  const Instruction from = decoder.access(nullptr, decoder.operand(1), Space::global);
  Instruction copy = decoder.access(start_copy, decoder.operand(0), Space::shared);
  copy.sources.push_back(from.sources[0]);
  copy.sources.push_back(has_limit ? decoder.source(decoder.operand(3)) : decoder.constant(size));
  copy.detail = AsyncCopy{from.memory.offset, static_cast<std::uint32_t>(size),
                          has_limit && decoder.is_predicate(decoder.operand(3))};
  copy.effects.writes_at_address = true;
  return copy;
}

}  // namespace

bool decode_async_copy(Decoder& decoder) {
  if (decoder.opcode().base() != "cp" || decoder.opcode().has("mbarrier")) return false;
  if (!decoder.take("async")) decoder.refuse();
  if (decoder.take("commit_group"))
    decoder.emit({.execute = commit_group});
  else if (decoder.take("wait_all"))
    decoder.emit({.execute = wait_for_groups, .detail = GroupWait{-1}});
  else if (decoder.take("wait_group"))
    decoder.emit({.execute = wait_for_groups,
                  .detail = GroupWait{static_cast<std::int32_t>(decoder.operand(0).value)}});
  else
    decoder.emit(decode_copy(decoder));
  return true;
}

}  // namespace kata::sim
