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
  Targets(Execution& execution, const Instruction& instruction, AccessKind kind,
          std::uint32_t size);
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

  bool next() { return remaining_ != 0 && find_next(); }
  [[nodiscard]] LaneMask lanes() const { return access.step.lanes; }

  /// Tells the observers, and loads each lane's consecutive elements, with their states.
  void load(std::span<Register* const> results, ValueType element);
  /// Tells the observers, also of computed undefined values, and stores them.
  void store(std::span<const Register* const> values, ValueType element);
  /// One lane's bytes, as its block sees them. Nobody is told.
  void read(int lane, std::byte* data, ByteState* states);
  /// The origin for an undefined byte that a lane loads.
  ByteState origin_of(int lane, ByteState byte);
  /// Of an element with these states, once a lane has loaded it.
  Taint taint_in(int lane, const ByteState* states, ValueType element);

  /// The current one. Its region is null in the lanes' own stacks.
  Access access;

 private:
  [[nodiscard]] std::uint64_t address_of(int lane) const;
  bool find_next();
  Region* find_region(std::uint64_t address);
  /// These return whether they found any valid lanes, the first remaining one among them.
  bool match_region(std::uint64_t address);
  bool match_stack(std::uint64_t address);
  /// Makes the access of the lanes that lie in `size` bytes from `start`, as the first one does.
  void gather_lanes(std::uint64_t start, std::uint64_t size);
  bool find_pattern(LaneMask lanes, std::uint64_t offset, std::uint64_t size);
  [[nodiscard]] Region local_region(std::uint64_t address) const;
  /// Returns false.
  bool fault(Fault::Kind kind, const Region* near, int lane);

  void load_from_stack(std::span<Register* const> results, ValueType element);
  void load_with_states(std::span<Register* const> results, ValueType element);
  bool store_words_in_stack(std::span<const Register* const> values, ValueType element);

  Execution& execution_;
  const Values& bases_;
  std::int64_t offset_;
  bool in_shared_;
  LaneMask remaining_;
  std::uint32_t alignment_;
  alignas(32) Word offsets_;  ///< Of each lane from `access.first`, whatever the pattern.
};

/// Whether an active lane's address is in global memory.
bool reaches_global(const Execution& execution, const Instruction& instruction);

/// Moves whole words at one aligned offset of every lane's stack. They return false, having done
/// nothing, if an undefined byte takes part.
bool load_stack_words(Execution& execution, std::size_t offset, LaneMask lanes, ValueType element,
                      Register& result);
bool store_stack_words(Execution& execution, std::size_t offset, LaneMask lanes, ValueType element,
                       const Register& value);

}  // namespace kata::sim
