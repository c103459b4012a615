#include "simulator/machine/addressing.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <bit>

#include "simulator/machine/address_layout.hpp"
#include "simulator/machine/hopper/shared_addresses.hpp"
#include "simulator/machine/lifetimes.hpp"

namespace kata::sim {
namespace {

constexpr std::uint64_t null_page_bytes = 1 << 22;
/// An access so close to a region was meant for it, whatever the kernel's arguments point to.
constexpr std::uint64_t close_bytes = 1 << 16;

bool host_has(std::uint64_t address) {
  const auto page = static_cast<std::uint64_t>(getpagesize());
  unsigned char resident = 0;
  return mincore(reinterpret_cast<void*>(address / page * page), 1, &resident) == 0;
}

/// The bytes of the variable that a local address points into; none once it has expired.
std::uint64_t room_in_stack(const Execution& execution, std::uint64_t address) {
  const ptx::LocalVariable* variable =
      execution.frame->function->program->local_variable(layout::local_variable(address));
  if (variable != nullptr && has_expired(*variable, execution.point())) [[unlikely]]
    return 0;
  const std::uint64_t stack = execution.warp->stack.bytes();
  return std::min(variable ? variable->size : stack,
                  stack - std::min(layout::local_start(address), stack));
}

}  // namespace

void Targets::report_address(Execution& execution, const Instruction& instruction) {
  Register& base = execution.target(instruction.sources[0]);
  if (instruction.memory.space == Space::shared)
    for (const int lane : Lanes(base.undefined & base.described & execution.lanes))
      set_taint(base, lane, extend(taint_of(execution, base, lane), 4, false));
  require_defined(execution, instruction.sources[0], Use::address);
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

[[gnu::cold]] bool Targets::fault_in_no_region(int lane) {
  using enum Fault::Kind;
  const std::uint64_t address = address_of(lane);
  Fault fault{wild_pointer, execution_.step(lane_bit(lane)), access.kind, nullptr, address,
              access.size};
  if (layout::tag_of(address) == layout::stray_column_tag) {
    fault.kind = outside_row;
    fault.given = layout::stray_column(address);
    fault.limit = layout::stray_columns(address);
  } else if (const auto blocks = static_cast<std::int64_t>(volume(execution_.run.launch.cluster));
             blocks > 1 && is_remote(execution_, address)) {
    fault.kind = no_such_rank;
    fault.limit = blocks;
  } else if (!execution_.machine.memory.is_device_address(address) && host_has(address)) {
    fault.kind = host_pointer;
  } else if (address < null_page_bytes) {
    fault.cause = execution_.run.failed_malloc;
    fault.kind = fault.cause ? heap_exhausted : null_pointer;
  }
  execution_.tell(&Observer::on_fault, fault);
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

bool Targets::match_region(std::uint64_t address) {
  using enum Fault::Kind;
  const int lane = first_lane(remaining_);
  Region* region = access.region = execution_.find_region(address);
  const auto is_bystander = [&] {
    return region->space == Space::global &&
           address - region->address + close_bytes > region->size + 2 * close_bytes &&
           !execution_.run.is_given(*region);
  };
  if (region == nullptr || is_bystander()) [[unlikely]]
    return fault_in_no_region(lane);
  if (region->freed) return fault(freed, region, lane);
  if (!region->contains(address, access.size)) return fault(out_of_bounds, region, lane);
  if (access.writes() && region->space == Space::constant) return fault(read_only, region, lane);
  if (!execution_.run.may_reach(*region)) fault(other_device, region, lane);

  // Its block may be waiting for this.
  execution_.changed_global_memory |= access.writes() && is_remote(execution_, *region);
  is_contested_ = region->space == Space::global && execution_.is_contested(*region);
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

bool Targets::match_stack(std::uint64_t address) {
  const std::uint64_t start = layout::local_start(address), offset = layout::local_offset(address);
  const std::uint64_t size = room_in_stack(execution_, address);
  if (offset > size || access.size > size - offset) [[unlikely]] {
    const Region missed = local_region(address);
    const ptx::LocalVariable* variable =
        execution_.frame->function->program->local_variable(layout::local_variable(address));
    const bool is_gone = variable != nullptr && has_expired(*variable, execution_.point());
    return fault(is_gone ? Fault::Kind::expired : Fault::Kind::out_of_bounds, &missed,
                 first_lane(remaining_));
  }
  access.region = nullptr;
  is_contested_ = false;
  gather_lanes(address - offset, size);
  // Where a variable starts is the compiler's choice, so the access must also be off within it.
  if (access.alignment < alignment_ && layout::local_variable(address) != 0) [[unlikely]] {
    const Region variable = local_region(address);
    for (const int lane : Lanes(lanes()))
      if (access.offset(lane) % alignment_ != 0 && (start + access.offset(lane)) % alignment_ != 0)
        fault(Fault::Kind::misaligned, &variable, lane);
  }
  access.first += start;
  return true;
}

bool Targets::find_scatter(LaneMask lanes, std::uint64_t& offset) {
  using namespace simd;
  const Vector leader = hn::Set(words, bases_.low[first_lane(lanes)]);
  Vector far = hn::Zero(words), low_bits = far;
  auto least = hn::Zero(signed_words), most = least;
  for_vectors([&](int first) {
    const Vector own = lanes == all_lanes ? simd::load(&bases_.low, first)
                                          : hn::IfThenElse(among(lanes, first),
                                                           simd::load(&bases_.low, first), leader);
    const Vector apart = hn::Sub(own, leader);
    simd::store(apart, scatter_, first);
    far = hn::Or(far, hn::Xor(own, leader));
    low_bits = hn::Or(low_bits, apart);
    least = hn::Min(least, hn::BitCast(signed_words, apart));
    most = hn::Max(most, hn::BitCast(signed_words, apart));
  });
  if (!is_zero(hn::ShiftRight<near_bits>(far))) return false;
  const std::int32_t lowest = hn::ReduceMin(signed_words, least);
  if (lowest < 0)
    for (std::uint32_t& apart : scatter_) apart -= lowest;
  const auto lanes_past_last = [&](std::uint32_t bytes) {
    return lanes_where([&](int first) {
      const Vector own = simd::load(&bases_.low, first);
      const Vector last =
          first == 0 ? hn::Slide1Up(words, own) : simd::load(&bases_.low[first - 1], 0);
      return hn::Eq(own, hn::Add(last, hn::Set(words, bytes)));
    });
  };
  access.continues = lanes_past_last(access.size);
  access.repeats = lanes_past_last(0);
  // Lanes that are less aligned than the first are rare.
  while (!is_zero(hn::And(low_bits, hn::Set(words, access.alignment - 1)))) access.alignment /= 2;
  offset += lowest;
  access.scatter = offsets_ = scatter_.data();
  access.reach =
      static_cast<std::uint32_t>(hn::ReduceMax(signed_words, most)) - lowest + access.size;
  return true;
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

ByteState Targets::origin_of(int lane, ByteState byte, int within) {
  const Origin& known = execution_.machine.origins[byte];
  if (known.kind == Origin::Kind::copy_in_flight) {
    fault(Fault::Kind::copy_in_flight, access.region, lane);
    return byte_defined;
  }
  if (byte != byte_never_written) return byte;
  if (access.region != nullptr)
    return new_origin(execution_, Origin::Kind::memory, access.region,
                      access.offset(lane) + within);
  // The operators of `half`, WMMA and `std::max` read their caller's variables by reference.
  const std::uint64_t address = address_of(lane);
  if (execution_.point().instruction().in_toolkit &&
      !execution_.frame->function->program->declares_local(layout::local_variable(address)))
    return Origins::toolkit;
  const Region variable = local_region(address);
  return new_origin(execution_, Origin::Kind::memory, &variable,
                    address + within - variable.address);
}

std::optional<std::size_t> find_stack_place(const Execution& execution,
                                            const Instruction& instruction, std::size_t bytes) {
  const Register& base = execution[instruction.sources[0]];
  const LaneMask lanes = execution.lanes;
  const int leader = first_lane(lanes);
  const std::uint32_t* same = strided_offsets[0].data();
  if ((base.undefined & lanes) != 0 || !simd::follow(base.low, base.low[leader], same, lanes) ||
      !simd::follow(base.high, base.high[leader], same, lanes))
    return std::nullopt;
  const std::uint64_t address = base[leader] + instruction.memory.offset;
  const std::uint64_t offset = layout::local_offset(address),
                      size = room_in_stack(execution, address);
  if (offset > size || bytes > size - offset || (offset & (bytes - 1)) != 0) return std::nullopt;
  return layout::local_start(address) + offset;
}

void check_space(Execution& execution, const Instruction& instruction, bool takes_shared) {
  if (instruction.memory.space == Space::shared) return;
  const std::uint64_t tag =
      layout::tag_of(execution[instruction.sources[0]][first_lane(execution.lanes)]);
  if (tag != layout::local_tag && (tag != layout::shared_tag || takes_shared)) return;
  const Space space = tag == layout::local_tag ? Space::local : Space::shared;
  execution.tell(&Observer::on_fault, Fault{.kind = Fault::Kind::wrong_space,
                                            .step = execution.step(),
                                            .given = static_cast<std::int64_t>(space)});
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
