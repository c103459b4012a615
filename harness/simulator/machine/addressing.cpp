#include "simulator/machine/addressing.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

#include "simulator/machine/address_layout.hpp"

namespace kata::sim {
namespace {

constexpr std::uint64_t null_page_bytes = 1 << 22;

bool host_has(std::uint64_t address) {
  const auto page = static_cast<std::uint64_t>(getpagesize());
  unsigned char resident = 0;
  return mincore(reinterpret_cast<void*>(address / page * page), 1, &resident) == 0;
}

const LaneValues& defined_address(Execution& execution, const Instruction& instruction) {
  Register& base =
      execution.target(instruction.sources[0].is_constant ? frame_pointer : instruction.sources[0]);
  if (instruction.space == Space::shared)
    for (const int lane : Lanes(base.undefined & base.described & execution.lanes))
      set_taint(base, lane, extend(taint_of(execution, base, lane), 4, false));
  require_defined(execution, instruction.sources[0], Use::address);
  return execution[instruction.sources[0]].lanes;
}

template <typename Word>
Word read(const void* from) {
  Word word;
  std::memcpy(&word, from, sizeof word);
  return word;
}

/// Calls `visit(lane)`, in a loop that the compiler can unroll if the whole warp takes part.
template <typename Visit>
void for_lanes(LaneMask lanes, Visit visit) {
  if (lanes == all_lanes)
    for (int lane = 0; lane < warp_size; ++lane) visit(lane);
  else
    for (const int lane : Lanes(lanes)) visit(lane);
}

/// Returns whether any byte is undefined.
template <typename Word>
bool load_words(const Target& target, std::size_t skip, LaneValues& values) {
  const std::byte* data = target.data + skip;
  const ByteState* state = target.state + skip;
  Word undefined = 0;
  for_lanes(target.lanes, [&](int lane) {
    const std::uint64_t offset = target.offsets[lane];
    undefined |= read<Word>(state + offset);
    values[lane] = read<Word>(data + offset);
  });
  return undefined != 0;
}

template <typename Word>
void store_words(const Target& target, std::size_t skip, const LaneValues& values) {
  std::byte* data = target.data + skip;
  ByteState* state = target.state + skip;
  for_lanes(target.lanes, [&](int lane) {
    const std::uint64_t offset = target.offsets[lane];
    std::memcpy(data + offset, &values[lane], sizeof(Word));
    std::memset(state + offset, byte_defined, sizeof(Word));
  });
}

}  // namespace

Targets::Targets(Execution& execution, const Instruction& instruction, AccessKind kind,
                 std::uint32_t size)
    : Targets(execution, defined_address(execution, instruction), instruction.offset,
              instruction.space, execution.lanes, kind, size, size) {}

Targets::Targets(Execution& execution, const LaneValues& bases, std::int64_t offset, Space space,
                 LaneMask which, AccessKind kind, std::uint32_t size, std::uint32_t alignment)
    : execution_(execution), remaining_(which), kind_(kind), size_(size), alignment_(alignment) {
  const std::uint64_t kept = space == Space::shared ? UINT32_MAX : UINT64_MAX;
  const std::uint64_t window = space == Space::shared ? layout::shared_base : 0;
#pragma GCC ivdep
  for (int lane = 0; lane < warp_size; ++lane)
    addresses_[lane] = ((bases[lane] + offset) & kept) | window;
}

void Targets::fault(Fault::Kind kind, const Region* near, int lane) {
  execution_.tell(&Observer::on_fault, Fault{kind, execution_.step(lane_bit(lane)), kind_, near,
                                             addresses_[lane], size_});
}

Region* Targets::find_region(std::uint64_t address) {
  const std::uint64_t tag = layout::tag_of(address);
  if (tag == layout::shared_tag) {
    for (Region& array : execution_.block->shared)
      if (array.address >> layout::window_shift == address >> layout::window_shift) return &array;
    return nullptr;
  }
  if (tag == layout::param_tag) return &execution_.parameters;
  auto& recent = execution_.recent_regions;
  for (Region* known : recent)
    if (known && address - known->address < known->size) return known;
  std::copy_backward(recent.begin(), recent.end() - 1, recent.end());
  return recent[0] = execution_.machine.memory.find(address);
}

bool Targets::next() {
  while (remaining_ != 0) {
    const int lane = first_lane(remaining_);
    lanes = 0;
    if (layout::tag_of(addresses_[lane]) == layout::local_tag)
      match_stack();
    else
      match_region(lane);
    remaining_ &= ~(lanes | lane_bit(lane));
    if (lanes != 0) return true;
  }
  return false;
}

void Targets::match_region(int lane) {
  using enum Fault::Kind;
  const std::uint64_t address = addresses_[lane];
  region = find_region(address);
  if (region == nullptr) {
    const bool is_host = !execution_.machine.memory.is_device_address(address) && host_has(address);
    return fault(is_host                     ? host_pointer
                 : address < null_page_bytes ? null_pointer
                                             : wild_pointer,
                 nullptr, lane);
  }
  if (region->freed) return fault(freed, region, lane);
  if (!region->contains(address, size_)) return fault(out_of_bounds, region, lane);
  if (kind_ != AccessKind::load && region->space == Space::constant)
    return fault(read_only, region, lane);
  const Launch& launch = execution_.launch;
  if (region->kind == Region::Kind::device && region->device != launch.device &&
      (launch.peer_devices >> region->device & 1) == 0)
    fault(other_device, region, lane);

  data = region->data;
  state = region->state;
  // Offsets are far below 2^63, so a set sign bit in either term means out of range.
  const std::uint64_t base = region->address, last = region->size - size_;
  std::uint64_t outside = 0, low_bits = 0;
#pragma GCC ivdep
  for (int each = 0; each < warp_size; ++each) {
    const std::uint64_t offset = addresses_[each] - base;
    offsets[each] = offset;
    outside |= offset | (last - offset);
    low_bits |= addresses_[each];
  }
  lanes = remaining_;
  if (outside >> 63 == 0 && (low_bits & (alignment_ - 1)) == 0) return;
  for (const int each : Lanes(remaining_)) {
    if (offsets[each] > last)
      lanes &= ~lane_bit(each);
    else if ((addresses_[each] & (alignment_ - 1)) != 0 && region->space != Space::param)
      fault(misaligned, region, each);
  }
}

Region Targets::local_region(std::uint64_t address) const {
  const ptx::LocalVariable* variable =
      execution_.frame->function->program->local_variable(layout::local_variable(address));
  return {.name = variable ? variable->name : "",
          .space = Space::local,
          .address = address - layout::local_offset(address),
          .size = variable ? variable->size : execution_.warp->stack_bytes,
          .is_array = variable == nullptr || variable->is_array};
}

// Alignment is not checked: the optimised build keeps most of these variables in registers.
void Targets::match_stack() {
  Warp& warp = *execution_.warp;
  const Program& program = *execution_.frame->function->program;
  region = nullptr;
  data = warp.stack.data();
  state = warp.stack_state.data();
  std::uint64_t checked = 0, place = 0;
  for (const int lane : Lanes(remaining_)) {
    const std::uint64_t address = addresses_[lane];
    if (layout::tag_of(address) != layout::local_tag) continue;
    if (address != checked) {
      const ptx::LocalVariable* variable = program.local_variable(layout::local_variable(address));
      const std::uint64_t offset = layout::local_offset(address);
      const std::uint64_t limit = variable ? variable->size : warp.stack_bytes;
      const std::uint64_t start = layout::local_start(address);
      if (offset > limit || size_ > limit - offset || start + offset + size_ > warp.stack_bytes) {
        const Region missed = local_region(address);
        fault(Fault::Kind::out_of_bounds, &missed, lane);
        remaining_ &= ~lane_bit(lane);
        continue;
      }
      checked = address;
      place = start + offset;
    }
    offsets[lane] = lane * warp.stack_bytes + place;
    lanes |= lane_bit(lane);
  }
}

ByteState Targets::origin_of(int lane, ByteState byte) {
  Origins& origins = execution_.machine.origins;
  if (origins[byte].kind == Origin::Kind::copy_in_flight) {
    fault(Fault::Kind::copy_in_flight, region, lane);
    return byte_defined;
  }
  if (byte != byte_never_written) return byte;
  const Point point = execution_.point();
  if (region != nullptr)
    return origins.add(Origin::Kind::memory, point.instruction(), point.site(), region,
                       offsets[lane]);
  // The operators of `half`, WMMA and `std::max` read their caller's variables by reference.
  const Program& program = *execution_.frame->function->program;
  if (point.instruction().in_toolkit &&
      !program.declares_local(layout::local_variable(addresses_[lane])))
    return Origins::toolkit;
  const Region variable = local_region(addresses_[lane]);
  return origins.add(Origin::Kind::memory, point.instruction(), point.site(), &variable,
                     addresses_[lane] - variable.address);
}

void load_element(Execution& execution, Targets& targets, std::size_t skip, int bytes,
                  bool is_signed, Register& result) {
  const bool undefined = bytes == 4   ? load_words<std::uint32_t>(targets, skip, result.lanes)
                         : bytes == 8 ? load_words<std::uint64_t>(targets, skip, result.lanes)
                         : bytes == 2 ? load_words<std::uint16_t>(targets, skip, result.lanes)
                                      : load_words<std::uint8_t>(targets, skip, result.lanes);
  if (is_signed)
    for (const int lane : Lanes(targets.lanes))
      result.lanes[lane] = extend(result.lanes[lane], bytes, true);
  result.undefined &= ~targets.lanes;
  if (!undefined) return;

  const Origins& origins = execution.machine.origins;
  for (const int lane : Lanes(targets.lanes)) {
    const ByteState* state = targets.state + targets.offsets[lane] + skip;
    Taint taint;
    for (int byte = 0; byte < bytes; ++byte) {
      if (state[byte] == byte_defined) continue;
      taint.bytes |= 1U << byte;
      if (!origins[taint.origin].computed) taint.origin = state[byte];
    }
    if (taint.bytes != 0) taint.origin = targets.origin_of(lane, taint.origin);
    if (taint.origin != byte_defined) set_taint(result, lane, extend(taint, bytes, is_signed));
  }
}

void store_element(Execution& execution, const Targets& targets, std::size_t skip, int bytes,
                   const Register& source) {
  bytes == 4   ? store_words<std::uint32_t>(targets, skip, source.lanes)
  : bytes == 8 ? store_words<std::uint64_t>(targets, skip, source.lanes)
  : bytes == 2 ? store_words<std::uint16_t>(targets, skip, source.lanes)
               : store_words<std::uint8_t>(targets, skip, source.lanes);

  for (const int lane : Lanes(source.undefined & targets.lanes)) {
    const Taint taint = extend(taint_of(execution, source, lane), bytes, false);
    if (taint.bytes == 0) continue;
    if (targets.is_observed() && execution.machine.origins[taint.origin].computed) {
      report_use(execution, taint.origin, lane, Use::store);
      continue;
    }
    ByteState* state = targets.state + targets.offsets[lane] + skip;
    for (int byte = 0; byte < bytes; ++byte)
      if ((taint.bytes >> byte & 1) != 0) state[byte] = taint.origin;
  }
}

}  // namespace kata::sim
