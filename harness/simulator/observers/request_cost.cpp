#include "simulator/observers/request_cost.hpp"

#include <algorithm>
#include <bit>
#include <span>
#include <utility>

namespace kata::sim {
namespace {

constexpr std::uint32_t wavefront_bytes = bank_count * bank_bytes;

/// The distinct values of address / `unit` among `lanes`, rising.
std::span<std::uint64_t> distinct_units(const Request& request, LaneMask lanes, std::uint32_t unit,
                                        LaneValues& storage) {
  const int shift = std::countr_zero(unit);
  std::size_t count = 0;
  for (const int lane : Lanes(lanes)) storage[count++] = request.addresses[lane] >> shift;
  const std::span units(storage.data(), count);
  if (!std::ranges::is_sorted(units)) std::ranges::sort(units);
  return {units.begin(), std::unique(units.begin(), units.end())};
}

/// Whether each lane reads what the lane `distance` away by XOR reads, where both take part.
bool lanes_pair_up(const Request& request, int distance) {
  for (const int lane : Lanes(request.lanes)) {
    const int partner = lane ^ distance;
    if ((request.lanes & lane_bit(partner)) != 0 &&
        request.addresses[lane] != request.addresses[partner])
      return false;
  }
  return true;
}

/// Every bit counts, so that no stride puts all lines in one bank.
std::uint32_t tag_bank_of(std::uint64_t line) {
  constexpr std::uint64_t even_bits = 0x5555555555555555;
  return std::popcount(line & even_bits) % 2 + std::popcount(line & ~even_bits) % 2 * 2;
}

/// As many lanes as fill one wavefront.
std::uint32_t plain_group_lanes(const Request& request) {
  return wavefront_bytes / std::max(request.size, bank_bytes);
}

/// Each group of lanes takes a wavefront for each distinct word in its busiest bank.
BankCost grouped_cost(const Request& request, std::uint32_t group_lanes) {
  // Wide elements are aligned, so two of them share all of their banks or none.
  const std::uint32_t unit = std::max(request.size, bank_bytes);
  const std::uint32_t units_per_row = wavefront_bytes / unit;
  const LaneMask first_group = all_lanes >> (warp_size - group_lanes);
  BankCost cost{.group_lanes = group_lanes};
  for (std::uint32_t first = 0; first < warp_size; first += group_lanes) {
    const LaneMask lanes = request.lanes & (first_group << first);
    if (lanes == 0) continue;
    LaneValues storage;
    std::array<std::uint8_t, bank_count> depth{};
    for (const auto number : distinct_units(request, lanes, unit, storage))
      ++depth[number & (units_per_row - 1)];
    cost.wavefronts += std::ranges::max(depth);
    ++cost.ideal;
  }
  return cost;
}

}  // namespace

SectorCost sector_cost(const Request& request) {
  LaneValues storage;
  const auto elements = distinct_units(request, request.lanes, request.size, storage);
  SectorCost cost;
  cost.ideal = (elements.size() * request.size + sector_bytes - 1) / sector_bytes;

  // L1 has the banks of shared memory.
  std::array<std::uint8_t, bank_count> depth{};
  std::array<std::uint8_t, tag_banks> tags{};
  std::uint32_t whole = 0, bytes = 0;
  std::uint64_t last_word = ~std::uint64_t{0}, last_sector = last_word;
  for (const auto element : elements) {
    const std::uint64_t address = element * request.size;
    const std::uint64_t word = address / bank_bytes, sector = address / sector_bytes;
    depth[word % bank_count] += std::exchange(last_word, word) != word;
    bytes = request.size + (sector == last_sector ? bytes : 0);
    whole += bytes == sector_bytes;
    if (sector == last_sector) continue;
    const std::uint64_t line = sector / sectors_per_line;
    tags[tag_bank_of(line)] += line != last_sector / sectors_per_line;
    cost.numbers[cost.sectors++] = last_sector = sector;
  }
  // Unlike shared memory, it hands each lane one word a pass, even if all read the same.
  const std::uint32_t handed =
      (std::popcount(request.lanes) * request.size + wavefront_bytes - 1) / wavefront_bytes;
  cost.wavefronts =
      std::max<std::uint32_t>({std::ranges::max(depth), std::ranges::max(tags), handed});
  cost.partial = cost.sectors - whole;
  return cost;
}

std::uint32_t fragment_wavefronts(const Request& request, std::uint32_t chunks) {
  std::uint32_t wavefronts = 0;
  for (LaneMask group = lane_bit(int(chunks)) - 1; group != 0; group <<= chunks)
    wavefronts += sector_cost({request.lanes & group, request.size, request.addresses}).wavefronts;
  return wavefronts;
}

std::uint32_t distinct_addresses(const Request& request) {
  LaneValues storage;
  return distinct_units(request, request.lanes, 1, storage).size();
}

BankCost shared_load_cost(const Request& request) {
  const std::uint32_t group_lanes = plain_group_lanes(request);
  const bool doubled =
      group_lanes < warp_size && (lanes_pair_up(request, 1) || lanes_pair_up(request, 2));
  return grouped_cost(request, doubled ? 2 * group_lanes : group_lanes);
}

BankCost shared_store_cost(const Request& request) {
  return grouped_cost(request, plain_group_lanes(request));
}

BankCost shared_atomic_cost(const Request& request) {
  std::array<std::uint8_t, bank_count> depth{};
  for (const int lane : Lanes(request.lanes))
    ++depth[request.addresses[lane] / bank_bytes % bank_count];
  return {.wavefronts = std::ranges::max(depth), .ideal = 1};
}

}  // namespace kata::sim
