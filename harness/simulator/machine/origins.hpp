/// @file
/// The places that undefined values came from, numbered so that a ByteState can name one.
#pragma once

#include <deque>
#include <map>
#include <tuple>

#include "simulator/machine/instruction.hpp"

namespace kata::sim {

class Origins {
 public:
  /// For the toolkit's own unset variables, which it passes around on purpose.
  static constexpr ByteState toolkit = 2;

  Origins();

  const Origin& operator[](ByteState id) const { return origins_[id]; }

  /// The first witness at each instruction stands for the rest.
  ByteState add(Origin::Kind kind, const Instruction& instruction, Site site,
                const Region* region = nullptr, std::uint64_t offset = 0);

  /// The same origin, for a value that the instruction computes from it.
  ByteState computed(ByteState id, const Instruction& instruction, Site site);

 private:
  static constexpr ByteState unknown = 3, unknown_computed = 4;
  using Key = std::tuple<ByteState, Origin::Kind, const Instruction*, std::uint64_t>;

  std::deque<Origin> origins_;
  std::map<Key, ByteState> ids_;
};

}  // namespace kata::sim
