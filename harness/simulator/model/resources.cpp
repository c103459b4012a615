#include "simulator/model/resources.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "simulator/machine/lanes.hpp"
#include "simulator/model/measured.hpp"
#include "simulator/model/unit_time.hpp"
#include "simulator/observers/request_cost.hpp"

namespace kata::sim {
namespace {

UnitUse use_of(const Card& card, const Counts& counts) {
  const std::uint64_t passes = counts.shared_load_wavefronts + counts.shared_store_wavefronts +
                               counts.shared_atomic_passes + counts.global_wavefronts +
                               counts.local_wavefronts + counts.exchange_wavefronts;
  return {.issued = double(counts.issued_instructions),
          .fp32 = double(counts.fp32_instructions),
          .fp64 = double(counts.fp64_instructions),
          .special = double(counts.special_instructions),
          .logic = double(counts.logic_instructions),
          .multiply = double(counts.multiply_instructions),
          .tensor = double(card.has_wgmma ? counts.tensor_load : counts.least_tensor_load),
          // The constant cache works beside L1.
          .passes = std::max(double(passes),
                             measured::constant_replay * double(counts.constant_wavefronts))};
}

double dram_clocks(const Card& card, const Counts& counts) {
  const double sectors = double(counts.dram_load_sectors + counts.dram_store_sectors) +
                         measured::dram_scattered_line * double(counts.dram_scattered_lines);
  return sectors * sector_bytes / (measured::dram_share * card.dram_bytes_per_second) *
         card.clock_hz;
}

double l2_clocks(const Card& card, const Counts& counts) {
  const double loads =
      std::max(double(counts.block_load_sectors), measured::l2_line * double(counts.l2_load_lines));
  const double local =
      1 - double(counts.global_store_sectors) / std::max<double>(1, counts.l2_store_sectors);
  const double stores = std::lerp(1.0, measured::l2_local_store, local) *
                        (measured::l2_line * double(counts.l2_store_lines) +
                         measured::l2_stored_sector * double(counts.l2_store_sectors) +
                         measured::l2_partial_sector * double(counts.l2_partial_sectors));
  const double sectors =
      std::max(loads, stores) + measured::l2_lesser_direction * std::min(loads, stores);
  return sectors * sector_bytes / card.l2_bytes_per_second * card.clock_hz;
}

}  // namespace

std::string_view name_of(Resource resource) {
  constexpr std::array<std::string_view, resource_count> names{
      "DRAM bandwidth",      "L2 bandwidth",    "shared memory and L1 cache",
      "memory latency",      "arithmetic",      "instruction issue",
      "instruction latency", "tensor cores",    "atomics on one address",
      "link to the host",    "starting blocks", "launch overhead"};
  return names[std::size_t(resource)];
}

double load_on(Resource resource, const Card& card, const Counts& counts) {
  const UnitClocks units = unit_clocks(card, use_of(card, counts));
  switch (resource) {
    case Resource::dram:
      return dram_clocks(card, counts);
    case Resource::l2:
      return l2_clocks(card, counts);
    case Resource::l1:
      return units.l1;
    case Resource::memory_latency:
      return double(counts.memory_stall_clocks);
    case Resource::arithmetic:
      return units.arithmetic;
    case Resource::issue:
      return units.issue;
    case Resource::instruction_latency:
      return double(counts.other_stall_clocks + counts.issued_instructions);
    case Resource::tensor_cores:
      return units.tensor;
    case Resource::atomics:
      return measured::atomic_step * double(counts.l2_atomic_steps) / measured::l2_slices;
    case Resource::host_link:
      return double(counts.host_sectors * sector_bytes) / measured::pinned_bytes_per_second *
             card.clock_hz;
    default:
      return 0;
  }
}

double link_clocks(const Counts& counts) {
  return std::max({measured::link_loaded_sector * double(counts.block_load_sectors),
                   measured::link_line * double(counts.l2_load_lines + counts.l2_atomic_steps) +
                       measured::link_stored_sector * double(counts.l2_store_sectors) +
                       measured::link_partial_sector * double(counts.l2_partial_sectors)});
}

Peak peak_for(const Card& card, const Counts& counts) {
  // A little of a faster kind of arithmetic is enough to pass the peak of a slower one.
  const double some = 0.1 * double(counts.flops);
  if (double(counts.tensor_flops) > some) {
    return {"tensor",
            card.peak_flops(true) * double(counts.tensor_flops) / double(counts.least_tensor_load)};
  }
  constexpr double flops_per_instruction = 2 * warp_size;
  const double most =
      flops_per_instruction *
      double(counts.fp32_instructions + counts.fp64_instructions + counts.special_instructions);
  if (double(counts.flops) > most + some + double(counts.global_atomics + counts.shared_atomics))
    return {"FP16", 2 * card.peak_flops()};
  if (counts.fp64_instructions > 9 * counts.fp32_instructions)
    return {"FP64", card.peak_flops() * card.fp64_lanes / card.fp32_lanes};
  return {"FP32", card.peak_flops()};
}

}  // namespace kata::sim
