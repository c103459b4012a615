/// @file
/// Which bytes a bulk or tensor copy moves.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "simulator/machine/hopper/engine.hpp"

namespace kata::sim {

/// A copy's cargo is the box, row after row.
struct Box {
  std::vector<std::uint32_t> places;  ///< The shared address of each chunk.
  std::vector<GlobalRun> runs;        ///< The parts that lie within the tensor.

  [[nodiscard]] std::uint32_t bytes() const { return places.size() * chunk_bytes; }
};

Box plain_box(std::uint32_t shared, std::uint64_t global, std::uint32_t bytes);
Box tensor_box(std::uint32_t shared, const TensorMap& map, std::span<const std::int32_t> corner);

/// What a load leaves where its box is outside the tensor.
void fill_outside(const TensorMap& map, Cargo& cargo);
/// A load rounds elements of the type TF32.
void round_loaded(const TensorMap& map, const Box& box, Cargo& cargo);

}  // namespace kata::sim
