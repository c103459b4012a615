#include "simulator/runtime/shadows.hpp"

#include <algorithm>

#include <functional>
#include "simulator/runtime/activity.hpp"
#include "simulator/runtime/mistake.hpp"

namespace kata::sim::runtime {

void check_shadows(Binary& binary, const Footprint& footprint) {
  if (is_under_check()) return;  // An answer's stand-ins are out of reach.
  constexpr std::size_t enough = 4096;
  for (const Footprint::Print& print : footprint.prints()) {
    const Region& variable = *print.region;
    if (variable.kind != Region::Kind::variable || variable.version > 0) continue;
    const auto starts_with_zeros = [&](const void* data) {
      const auto* bytes = static_cast<const char*>(data);
      return std::all_of(bytes, bytes + std::min(variable.size, enough), std::logical_not());
    };
    if (print.kind != AccessKind::load || !starts_with_zeros(variable.data)) continue;
    if (const void* shadow = shadow_of(binary, variable); shadow && !starts_with_zeros(shadow))
      Mistake("device-pointer", "shadow-filled").about(variable).report();
  }
}

}  // namespace kata::sim::runtime
