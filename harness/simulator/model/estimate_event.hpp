/// @file
/// Speed estimates as the result JSON holds them.
///
/// `cards` maps each card's key to {gpu_name, calibrated, ms, gflops, gbs, peak_gflops, peak_gbs,
/// percent_of_peak, limiter, limits: {resource: ms}, occupancy, occupancy_limiter}. Occupancy is
/// a fraction, and that of the launch which takes longest.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "simulator/counts.hpp"
#include "simulator/model/extrapolate.hpp"

namespace kata::sim {

/// The `cards` of one launch, at the size at which it ran.
nlohmann::json describe_estimates(const KernelCounts& kernel);

/// Writes an "estimate" event {name, flops, bytes, cards} for a problem of size `full`.
void emit_estimate_event(const std::string& name, const CountedProblem& smaller,
                         const CountedProblem& larger, Work full);

}  // namespace kata::sim
