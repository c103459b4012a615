/// @file
/// A block's writes to global memory, held back so that blocks can run side by side.
///
/// The block sees its own writes at once. Other blocks see them when the round ends, and all
/// buffers are committed in a fixed order. So no result depends on which core ran what, or when.
#pragma once

#include <array>
#include <bitset>
#include <cstddef>
#include <cstdint>
#include <unordered_map>
#include <vector>

#include "simulator/machine/instruction.hpp"
#include "simulator/machine/journal.hpp"

namespace kata::sim {

/// Writes straight to the region. `data` and `states` have `access.size` bytes for each of a warp's
/// lanes; null states are all defined. Returns the lanes that wrote what was already there.
LaneMask write_memory(const Access& access, const std::byte* data, const ByteState* states);

class StoreBuffer {
 public:
  /// The journal keeps the accesses.
  explicit StoreBuffer(Journal& journal) : journal_(journal) {}

  /// For the journal's latest access, with its bytes as for write_memory(). Those of an `atomic`
  /// are its operands.
  void add(const std::byte* data, const ByteState* states, const Instruction* atomic = nullptr);
  [[nodiscard]] bool empty() const { return writes_.empty(); }
  /// False only if no write that it holds touches the bytes of this load.
  [[nodiscard]] bool may_hold(const Access& load);
  /// Memory as its own block sees it.
  void read(const Region& region, std::uint64_t offset, std::size_t bytes, std::byte* data,
            ByteState* states);
  /// Returns whether that changed anything.
  bool commit(Execution& execution);

 private:
  static constexpr std::size_t line_bytes = 128, filter_grain = 32, filter_bits = 1 << 15;

  struct Write {
    std::uint32_t access = 0, data = 0;  ///< Places in the journal and in `bytes_`.
    bool has_states = false;             ///< They follow the data.
    const Instruction* atomic = nullptr;
  };
  struct Line {
    std::array<std::byte, line_bytes> data;
    std::array<ByteState, line_bytes> states;
  };

  /// Whether `test(bit)` holds for any of the filter's bits for the access.
  template <class Test>
  static bool any_bit(const Access& access, Test test);
  [[nodiscard]] const ByteState* states_of(const Write& write, const Access& access) const;
  void update_lines();
  void read_lines(const Region& region, std::uint64_t offset, std::size_t bytes, std::byte* data,
                  ByteState* states) const;
  void write_lines(const Region& region, std::uint64_t offset, std::size_t bytes,
                   const std::byte* data, const ByteState* states);

  Journal& journal_;
  std::vector<Write> writes_;
  std::vector<std::byte> bytes_;
  std::bitset<filter_bits> filter_;  ///< Of the first `filtered_` writes.
  /// Copies of the lines that the first `applied_` writes touch. Most blocks never need them.
  std::unordered_map<std::uint64_t, Line> lines_;
  std::size_t filtered_ = 0, applied_ = 0;
};

}  // namespace kata::sim
