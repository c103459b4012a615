/// @file
/// What one warp's request costs an H100, in sectors or in wavefronts.
#pragma once

#include <array>
#include <cstdint>

#include "simulator/machine/lanes.hpp"

namespace kata::sim {

constexpr std::uint32_t sector_bytes = 32, cache_line_bytes = 128;
constexpr std::uint32_t bank_count = 32, bank_bytes = 4;
constexpr std::uint32_t sectors_per_line = cache_line_bytes / sector_bytes;
constexpr std::uint32_t tag_banks = 4;  ///< L1 looks up one line in each, in a pass.

/// Each of `lanes` touches `size` bytes, aligned to `size`, from its address on.
struct Request {
  LaneMask lanes = 0;
  std::uint32_t size = 0;
  LaneValues addresses{};
};

struct SectorCost {
  std::array<std::uint64_t, warp_size> numbers;  ///< Address / 32, rising; `sectors` of them.
  std::uint32_t sectors = 0, ideal = 0;
  std::uint32_t partial = 0;     ///< The sectors of which it touches only some bytes.
  std::uint32_t wavefronts = 0;  ///< Through the L1 cache.
};

SectorCost sector_cost(const Request& request);

/// ptxas moves a WMMA fragment with a request for each `chunks` lanes of ours.
std::uint32_t fragment_wavefronts(const Request& request, std::uint32_t chunks);

std::uint32_t distinct_addresses(const Request& request);

struct BankCost {
  std::uint32_t wavefronts = 0, ideal = 0;
  std::uint32_t group_lanes = warp_size;  ///< How many neighbouring lanes are served together.
};

BankCost shared_load_cost(const Request& request);
BankCost shared_store_cost(const Request& request);
/// Lanes on one word take turns, as lanes on one bank do.
BankCost shared_atomic_cost(const Request& request);

}  // namespace kata::sim
