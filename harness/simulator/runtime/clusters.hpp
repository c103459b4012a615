/// @file
/// The size of a launch's clusters, and the card's rules for it.
#pragma once

#include <cuda_runtime_api.h>

#include <optional>

#include "simulator/runtime/launches.hpp"

namespace kata::sim::runtime {

/// What the configuration's attributes ask for.
LaunchShape shape_of(const cudaLaunchConfig_t& config);

/// The launch's own, or else its kernel's. A size that the card would refuse is reported.
std::optional<Dim3> cluster_of(const Kernel& kernel, const LaunchShape& shape);

/// Returns false unless the attribute is about clusters.
bool set_cluster_attribute(Kernel& kernel, cudaFuncAttribute attribute, int value);

}  // namespace kata::sim::runtime
