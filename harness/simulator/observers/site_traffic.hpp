/// @file
/// What is known of one memory instruction so far in a launch.
#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "simulator/counts.hpp"
#include "simulator/machine/observer.hpp"
#include "simulator/model/merging.hpp"
#include "simulator/observers/request_cost.hpp"

namespace kata::sim {

struct SiteTraffic {
  Counts counts;
  std::vector<RequestSample> samples;

  bool skips_l1 = false;
  std::uint32_t fragment_chunks = 0;  ///< As chunks_per_request gives.
  std::uint64_t last_global_instruction = ~std::uint64_t{0};
  std::pair<std::uint32_t, int> worst_global{0, 0};  ///< Spare sectors, and lanes.

  /// The shared accesses that ptxas makes of it; unset before its first.
  std::optional<std::vector<Piece>> pieces;
  /// Most sites repeat one bank pattern, whose cost need not be worked out again.
  Request last_shared;
  BankCost last_shared_cost;
};

/// Keeps, of each kind of request, the one with the most waste, and then the most lanes.
void keep_worst(std::vector<RequestSample>& samples, const RequestSample& sample);

RequestSample sample_of(const Access& access, const Request& request, std::uint32_t cost,
                        std::uint32_t ideal);

/// The access's request, in a space where its region starts at `base`.
inline Request request_of(const Access& access, std::uint64_t base) {
  Request request{access.step.lanes, access.size};
  const std::uint64_t first = base + access.first;
  if (access.scatter != nullptr)
    for (int lane = 0; lane < warp_size; ++lane)
      request.addresses[lane] = first + access.scatter[lane];
  else
    for (const int lane : Lanes(access.step.lanes))
      request.addresses[lane] = base + access.offset(lane);
  return request;
}

inline std::uint64_t bytes_of(const Access& access) {
  return std::uint64_t{access.size} * std::popcount(access.step.lanes);
}

}  // namespace kata::sim
