/// @file
/// Where shared arrays lie in code for compute capability 9.0.
///
/// Such code takes addresses apart: a matrix descriptor keeps 18 bits of one, a swizzle depends on
/// its low ten, and the rank of its block stands from bit 24 on. So the arrays cannot have the
/// windows of address_layout.hpp. They lie as on the card, but with gaps of whole KiB, as wide as
/// 18 bits allow, so that an index that runs past one array still lands in nothing.
#pragma once

#include <cstdint>

#include "simulator/machine/address_layout.hpp"
#include "simulator/machine/memory.hpp"
#include "simulator/machine/register.hpp"

namespace kata::sim {

struct Block;
class Decoder;
class Execution;
class Run;
struct SharedArray;

constexpr bool has_real_shared_addresses(int capability) { return capability >= 90; }

constexpr int shared_address_bits = 18, rank_shift = 24;
constexpr std::uint32_t no_rank = 0x7f;  ///< No cluster is so large.

constexpr std::uint32_t rank_in(std::uint64_t address) { return address >> rank_shift & 0xff; }
constexpr std::uint64_t at_rank(std::uint64_t address, std::uint64_t rank) {
  return (address & ~(std::uint64_t{0xff} << rank_shift)) | rank << rank_shift;
}
constexpr std::uint64_t generic_shared(std::uint64_t address) {
  return (address & UINT32_MAX) | layout::shared_base;
}

/// Its generic address in the block of this rank, for any compute capability.
std::uint64_t place_shared_array(const Run& run, const SharedArray& array, std::uint32_t rank);
/// The shared address of the array that has this window, for any compute capability.
Slot shared_address_of(Decoder& decoder, std::uint32_t window);
/// The array in the block's cluster that holds the address, or that it most likely overran.
Region* find_shared_array(const Block& block, std::uint64_t address);

/// Whether a generic address is in the shared memory of another block.
bool is_remote(const Execution& execution, std::uint64_t address);
inline bool is_remote(const Execution& execution, const Region& region) {
  return is_remote(execution, region.address);
}

}  // namespace kata::sim
