/// @file
/// The places that undefined values came from, numbered so that a ByteState can name one.
#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <tuple>

#include "simulator/machine/grid/workers.hpp"
#include "simulator/machine/instruction.hpp"
#include "simulator/machine/observer.hpp"

namespace kata::sim {

class Origins {
  using Key = std::tuple<ByteState, Origin::Kind, const void*, std::uint64_t>;

 public:
  using Cache = SharedMap<Key, ByteState>::Cache;

  /// For the toolkit's own unset variables, which it passes around on purpose.
  static constexpr ByteState toolkit = 2;

  Origins();

  const Origin& operator[](ByteState id) const { return origins_[id]; }

  /// The first witness at each instruction stands for the rest.
  ByteState add(Cache& cache, Origin::Kind kind, const Instruction& instruction, Site site,
                const Region* region = nullptr, std::uint64_t offset = 0);
  /// The same origin, for a value that the instruction computes from it.
  ByteState computed(Cache& cache, ByteState id, const Instruction& instruction, Site site);

 private:
  static constexpr ByteState unknown = 3, unknown_computed = 4;

  /// Returns `when_full` if there is no number left for it.
  ByteState number(Origin origin, ByteState when_full);

  std::array<Origin, std::numeric_limits<ByteState>::max() + 1> origins_;
  std::size_t count_ = unknown_computed + 1;
  SharedMap<Key, ByteState> ids_;
};

}  // namespace kata::sim
