/// @file
/// Turns the addresses of a warp's lanes into accesses to regions, and tells of those that are
/// none.
#pragma once

#include <cstdint>
#include <span>

#include "simulator/machine/definedness.hpp"
#include "simulator/machine/execution.hpp"

namespace kata::sim {

/// `for (Targets targets(...); targets.next();)` visits the valid lanes, a region at a time.
class Targets {
 public:
  /// For the instruction's MemoryOperand, in the active lanes.
  Targets(Execution& execution, const Instruction& instruction, AccessKind kind, std::uint32_t size)
      : Targets(execution, execution[instruction.sources[0]], instruction.memory.offset,
                instruction.memory.space, execution.lanes, kind, size, size) {
    if ((execution[instruction.sources[0]].undefined & execution.lanes) != 0) [[unlikely]]
      report_address(execution, instruction);
    access.ordering = instruction.memory.ordering;
  }
  /// `bases` must outlive it, and `alignment` is a power of two.
  Targets(Execution& execution, const Values& bases, std::int64_t offset, Space space,
          LaneMask which, AccessKind kind, std::uint32_t size, std::uint32_t alignment)
      : execution_(execution),
        bases_(bases),
        offset_(offset),
        in_shared_(space == Space::shared),
        remaining_(which),
        alignment_(alignment) {
    access.kind = kind;
    access.size = size;
  }
  Targets(const Targets&) = delete;
  Targets& operator=(const Targets&) = delete;

  [[gnu::always_inline]] bool next() {
    return remaining_ != 0 && (takes_all_lanes() || find_next());
  }
  [[nodiscard]] bool is_contested() const { return is_contested_; }
  [[nodiscard]] LaneMask lanes() const { return access.step.lanes; }

  /// Tells the observers, and loads each lane's consecutive elements, with their states.
  void load(std::span<Register* const> results, ValueType element);
  /// Tells the observers, also of computed undefined values, and stores them.
  void store(std::span<const Register* const> values, ValueType element);
  /// The bytes of a run of lanes, as their block sees them. Nobody is told.
  void read(int lane, std::byte* data, ByteState* states, int count = 1);
  /// The origin for an undefined byte that a lane loads, `within` bytes into its access.
  ByteState origin_of(int lane, ByteState byte, int within = 0);
  /// Of the `index`th element, which has these states, once a lane has loaded it.
  Taint taint_in(int lane, const ByteState* states, ValueType element, int index = 0);

  /// The current one. Its region is null in the lanes' own stacks.
  Access access;

 private:
  /// Lanes whose addresses agree in all but their low 31 bits differ by what a word can hold.
  static constexpr int near_bits = 31;

  static void report_address(Execution& execution, const Instruction& instruction);
  [[nodiscard]] std::uint64_t address_of(int lane) const {
    const std::uint64_t address = bases_[lane] + offset_;
    return in_shared_ ? (address & UINT32_MAX) | layout::shared_base : address;
  }
  /// For when all that remain lie in one region, and nothing is wrong with them.
  bool takes_all_lanes();
  bool find_next();
  /// These return whether they found any valid lanes, the first remaining one among them.
  bool match_region(std::uint64_t address);
  bool match_stack(std::uint64_t address);
  /// Makes the access of the lanes that lie in `size` bytes from `start`, as the first one does.
  void gather_lanes(std::uint64_t start, std::uint64_t size);
  bool find_pattern(LaneMask lanes, std::uint64_t offset, std::uint64_t size);
  bool find_scatter(LaneMask lanes, std::uint64_t& offset);
  [[nodiscard]] Region local_region(std::uint64_t address) const;
  /// Returns false.
  bool fault(Fault::Kind kind, const Region* near, int lane);
  bool fault_in_no_region(int lane);

  void load_in_general(std::span<Register* const> results, ValueType element);
  void load_from_stack(std::span<Register* const> results, ValueType element);
  void load_with_states(std::span<Register* const> results, ValueType element);
  bool store_words_in_stack(std::span<const Register* const> values, ValueType element);

  Execution& execution_;
  const Values& bases_;
  std::int64_t offset_;
  bool in_shared_;
  LaneMask remaining_;
  std::uint32_t alignment_;
  bool is_contested_ = false;
  const std::uint32_t* offsets_ = nullptr;  ///< Of each lane from `access.first`, in any pattern.
  alignas(32) Word scatter_;
};

/// Whether all the bytes that it touches are.
bool is_defined(const Access& access);

/// For each stride that is zero or a power of two, by its bit width: its multiples, after a warp's
/// worth of padding.
inline constexpr auto strided_offsets = [] {
  std::array<std::array<std::uint32_t, 2 * warp_size>, 7> tables{};
  for (std::uint32_t width = 0; width < tables.size(); ++width)
    for (int lane = 0; lane < warp_size; ++lane)
      tables[width][warp_size + lane] = lane * (1 << width >> 1);
  return tables;
}();

[[gnu::always_inline]] inline bool Targets::find_pattern(LaneMask lanes, std::uint64_t offset,
                                                         std::uint64_t size) {
  const int leader = first_lane(lanes);
  const std::uint32_t low = bases_.low[leader], low_bits = offset | access.size;
  if (!in_shared_ &&
      !simd::follow(bases_.high, bases_.high[leader], strided_offsets[0].data(), lanes))
    return false;
  access.alignment = low_bits & -low_bits;
  access.scatter = nullptr;
  const bool may_be_run = bases_.low[last_lane(lanes)] - low ==
                              std::uint32_t(last_lane(lanes) - leader) * access.size &&
                          bases_.low[last_lane(lanes)] >= low && std::has_single_bit(access.size);
  access.stride = may_be_run ? access.size : 0;
  offsets_ = &strided_offsets[std::bit_width(access.stride)][warp_size - leader];
  if (simd::follow(bases_.low, low, offsets_, lanes))
    access.reach = offsets_[last_lane(lanes)] + access.size;
  else if (!find_scatter(lanes, offset))
    return false;
  access.step = execution_.step(lanes);
  access.first = offset;
  return offset <= size && access.reach <= size - offset;
}

[[gnu::always_inline]] inline bool Targets::takes_all_lanes() {
  const std::uint64_t address = address_of(first_lane(remaining_));
  const Window* window =
      layout::tag_of(address) == layout::local_tag ? nullptr : execution_.window_at(address);
  if (window == nullptr || !find_pattern(remaining_, address - window->address, window->size) ||
      ((access.alignment | window->address) & (alignment_ - 1)) != 0 ||
      (access.writes() && window->region->space == Space::constant))
    return false;
  access.region = window->region;
  is_contested_ = window->is_contested;
  remaining_ = 0;
  return true;
}

[[gnu::always_inline]] inline void Targets::load(std::span<Register* const> results,
                                                 ValueType element) {
  const Region* region = access.region;
  const bool is_plain =
      results.size() == 1 && element.bytes == 4 && !element.is_wide && lanes() == all_lanes &&
      region && region->space != Space::param &&
      (region->states->all_defined() || is_defined(access)) &&
      (!is_contested_ || execution_.stores.empty() || !execution_.stores.may_hold(access));
  if (!is_plain) return load_in_general(results, element);
  execution_.tell(access, is_contested_);
  const std::byte* data = region->data + access.first;
  Register& result = *results[0];
  result.undefined = 0;
  if (access.scatter != nullptr)
    simd::gather(result.low, data, access.scatter);
  else if (access.stride == 0)
    simd::broadcast(result.low, data);
  else
    simd::copy(result.low, data);
}

/// For an instruction whose first lane's address is local: the offset in the stack, if every lane
/// has that address and it is valid.
std::optional<std::size_t> find_stack_place(const Execution& execution,
                                            const Instruction& instruction, std::size_t bytes);

/// Tells of an instruction that does not work on local memory, or else only on global memory, if
/// its first lane's address is elsewhere.
void check_space(Execution& execution, const Instruction& instruction, bool takes_shared);

/// Whether an active lane's address is in global memory.
bool reaches_global(const Execution& execution, const Instruction& instruction);

/// Moves whole words at one aligned offset of every lane's stack. They return false, having done
/// nothing, if an undefined byte takes part.
bool load_stack_words(Execution& execution, std::size_t offset, LaneMask lanes, ValueType element,
                      Register& result);
bool store_stack_words(Execution& execution, std::size_t offset, LaneMask lanes, ValueType element,
                       const Register& value);

}  // namespace kata::sim
