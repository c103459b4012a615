#include "simulator/machine/addressing.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <bit>

#include "simulator/machine/address_layout.hpp"

namespace kata::sim {
namespace {

constexpr std::uint64_t null_page_bytes = 1 << 22;

bool host_has(std::uint64_t address) {
  const auto page = static_cast<std::uint64_t>(getpagesize());
  unsigned char resident = 0;
  return mincore(reinterpret_cast<void*>(address / page * page), 1, &resident) == 0;
}

[[gnu::cold]] void report_address(Execution& execution, const Instruction& instruction) {
  Register& base = execution.target(instruction.sources[0]);
  if (instruction.memory.space == Space::shared)
    for (const int lane : Lanes(base.undefined & base.described & execution.lanes))
      set_taint(base, lane, extend(taint_of(execution, base, lane), 4, false));
  require_defined(execution, instruction.sources[0], Use::address);
}

/// Lanes whose addresses agree in all but their low 31 bits differ by what a word can hold.
constexpr int near_bits = 31;

}  // namespace

Targets::Targets(Execution& execution, const Instruction& instruction, AccessKind kind,
                 std::uint32_t size)
    : Targets(execution, execution[instruction.sources[0]], instruction.memory.offset,
              instruction.memory.space, execution.lanes, kind, size, size) {
  if ((execution[instruction.sources[0]].undefined & execution.lanes) != 0) [[unlikely]]
    report_address(execution, instruction);
  access.ordering = instruction.memory.ordering;
}

std::uint64_t Targets::address_of(int lane) const {
  const std::uint64_t address = bases_[lane] + offset_;
  return in_shared_ ? (address & UINT32_MAX) | layout::shared_base : address;
}

[[gnu::cold]] bool Targets::fault(Fault::Kind kind, const Region* near, int lane) {
  const Fault fault{
      kind, execution_.step(lane_bit(lane)), access.kind, near, address_of(lane), access.size};
  if (near == nullptr || near->space != Space::local) {
    execution_.tell(&Observer::on_fault, fault);
    return false;
  }
  // A local variable has a region only for as long as this notice lasts.
  execution_.tell(Journal::Notice([fault = Fault(fault), variable = *near](Observer& to) mutable {
    fault.region = &variable;
    to.on_fault(fault);
  }));
  return false;
}

bool Targets::find_next() {
  while (remaining_ != 0) {
    const std::uint64_t address = address_of(first_lane(remaining_));
    const bool is_local = layout::tag_of(address) == layout::local_tag;
    if (is_local ? match_stack(address) : match_region(address)) [[likely]] {
      remaining_ &= ~lanes();
      return true;
    }
    remaining_ &= remaining_ - 1;
  }
  return false;
}

Region* Targets::find_region(std::uint64_t address) {
  const std::uint64_t tag = layout::tag_of(address);
  if (tag == layout::shared_tag) {
    for (Region& array : execution_.block.shared)
      if (array.address >> layout::window_shift == address >> layout::window_shift) return &array;
    return nullptr;
  }
  return tag == layout::param_tag ? &execution_.run.parameters : execution_.find_global(address);
}

bool Targets::match_region(std::uint64_t address) {
  using enum Fault::Kind;
  const int lane = first_lane(remaining_);
  Region* region = access.region = find_region(address);
  if (region == nullptr) [[unlikely]] {
    const bool is_host = !execution_.machine.memory.is_device_address(address) && host_has(address);
    return fault(is_host                     ? host_pointer
                 : address < null_page_bytes ? null_pointer
                                             : wild_pointer,
                 nullptr, lane);
  }
  if (region->freed) return fault(freed, region, lane);
  if (!region->contains(address, access.size)) return fault(out_of_bounds, region, lane);
  if (access.writes() && region->space == Space::constant) return fault(read_only, region, lane);
  const Launch& launch = execution_.run.launch;
  if (region->kind == Region::Kind::device && region->device != launch.device &&
      (launch.peer_devices >> region->device & 1) == 0)
    fault(other_device, region, lane);

  gather_lanes(region->address, region->size);
  const bool is_aligned = access.alignment >= alignment_ && region->address % alignment_ == 0;
  if (!is_aligned && region->space != Space::param) [[unlikely]]
    for (const int each : Lanes(lanes()))
      if (address_of(each) % alignment_ != 0) fault(misaligned, region, each);
  return true;
}

Region Targets::local_region(std::uint64_t address) const {
  const ptx::LocalVariable* variable =
      execution_.frame->function->program->local_variable(layout::local_variable(address));
  return {.name = variable ? variable->name : "",
          .space = Space::local,
          .address = address - layout::local_offset(address),
          .size = variable ? variable->size : execution_.warp->stack.bytes(),
          .is_array = variable == nullptr || variable->is_array};
}

// Alignment is not checked: the optimised build keeps most of these variables in registers.
bool Targets::match_stack(std::uint64_t address) {
  const ptx::LocalVariable* variable =
      execution_.frame->function->program->local_variable(layout::local_variable(address));
  const std::uint64_t start = layout::local_start(address), offset = layout::local_offset(address);
  const std::uint64_t stack = execution_.warp->stack.bytes();
  const std::uint64_t size =
      std::min(variable ? variable->size : stack, stack - std::min(start, stack));
  if (offset > size || access.size > size - offset) [[unlikely]] {
    const Region missed = local_region(address);
    return fault(Fault::Kind::out_of_bounds, &missed, first_lane(remaining_));
  }
  access.region = nullptr;
  gather_lanes(address - offset, size);
  access.first += start;
  return true;
}

[[gnu::always_inline]] inline bool Targets::find_pattern(LaneMask lanes, std::uint64_t offset,
                                                         std::uint64_t size) {
  using namespace simd;
  const int leader = first_lane(lanes);
  const Vector low = hn::Set(words, bases_.low[leader]), high = hn::Set(words, bases_.high[leader]);
  const Vector step = hn::Set(words, access.size);
  const Vector in_a_row = hn::Mul(hn::Iota(words, -static_cast<std::uint32_t>(leader)), step);
  Vector far = hn::Zero(words), spread = far, gaps = far;
  const auto compare = [&](auto keep) {
    for_vectors([&](int first) {
      const Vector own = simd::load(&bases_.low, first);
      Vector differs = hn::ShiftRight<near_bits>(hn::Xor(own, low));
      if (!in_shared_) differs = hn::Or(differs, hn::Xor(simd::load(&bases_.high, first), high));
      const Vector apart = keep(hn::Sub(own, low), first);
      const Vector expected = hn::Add(in_a_row, hn::Set(words, first * access.size));
      simd::store(apart, offsets_, first);
      far = hn::Or(far, keep(differs, first));
      spread = hn::Or(spread, apart);
      gaps = hn::Or(gaps, hn::Xor(apart, keep(expected, first)));
    });
  };
  if (lanes == all_lanes)
    compare([](Vector vector, int /*first*/) { return vector; });
  else
    compare(
        [&](Vector vector, int first) { return hn::IfThenElseZero(among(lanes, first), vector); });
  if (!is_zero(far)) return false;

  std::uint32_t low_bits = offset | access.size;
  access.scatter = nullptr;
  if (is_zero(gaps)) {
    access.stride = access.size;
    access.reach = (last_lane(lanes) - leader + 1) * access.size;
  } else if (is_zero(spread)) {
    access.stride = 0;
    access.reach = access.size;
  } else {
    std::int32_t least = 0, most = 0;
    for (const std::uint32_t apart : offsets_) {
      least = std::min(least, static_cast<std::int32_t>(apart));
      most = std::max(most, static_cast<std::int32_t>(apart));
      low_bits |= apart;
    }
    if (least < 0)
      for (std::uint32_t& apart : offsets_) apart -= least;
    offset += least;
    access.scatter = offsets_.data();
    access.reach = static_cast<std::uint32_t>(most) - least + access.size;
  }
  access.step = execution_.step(lanes);
  access.first = offset;
  access.alignment = low_bits & -low_bits;
  return offset <= size && access.reach <= size - offset;
}

void Targets::gather_lanes(std::uint64_t start, std::uint64_t size) {
  const int leader = first_lane(remaining_);
  for (LaneMask lanes = remaining_; !find_pattern(lanes, address_of(leader) - start, size);) {
    for (const int lane : Lanes(lanes)) {
      const std::uint64_t difference = bases_[lane] ^ bases_[leader];
      const bool is_near = (in_shared_ ? difference & UINT32_MAX : difference) >> near_bits == 0;
      if (!is_near || address_of(lane) - start > size - access.size) lanes &= ~lane_bit(lane);
    }
  }
}

ByteState Targets::origin_of(int lane, ByteState byte) {
  const Origin& known = execution_.machine.origins[byte];
  if (known.kind == Origin::Kind::copy_in_flight) {
    fault(Fault::Kind::copy_in_flight, access.region, lane);
    return byte_defined;
  }
  if (byte != byte_never_written) return byte;
  if (access.region != nullptr)
    return new_origin(execution_, Origin::Kind::memory, access.region, access.offset(lane));
  // The operators of `half`, WMMA and `std::max` read their caller's variables by reference.
  const std::uint64_t address = address_of(lane);
  if (execution_.point().instruction().in_toolkit &&
      !execution_.frame->function->program->declares_local(layout::local_variable(address)))
    return Origins::toolkit;
  const Region variable = local_region(address);
  return new_origin(execution_, Origin::Kind::memory, &variable, address - variable.address);
}

bool reaches_global(const Execution& execution, const Instruction& instruction) {
  if (instruction.memory.space == Space::shared) return false;
  const Word& high = execution[instruction.sources[0]].high;
  const LaneMask untagged = simd::lanes_where([&](int first) {
    return simd::hn::Eq(simd::hn::ShiftRight<layout::tag_shift - 32>(simd::load(&high, first)),
                        simd::hn::Zero(simd::words));
  });
  return (untagged & execution.lanes) != 0;
}

}  // namespace kata::sim
