#include "simulator/observers/divergence.hpp"

namespace kata::sim {

void DivergenceDetector::on_divergent_barrier(const Step& waiting, std::optional<Step> other) {
  events::Finding* finding =
      log_.add("barrier-divergence", other ? "different-barriers" : "skipped", waiting.site);
  if (finding == nullptr) return;
  log_.witness(*finding, "barrier", waiting);
  if (other) log_.add_other(*finding, *other);
}

void DivergenceDetector::on_mask_fault(const Step& step, MaskFault fault, LaneMask mask,
                                       std::optional<Step> other) {
  static constexpr std::array<std::string_view, 5> variants{
      "caller-missing", "never-arrives", "whole-warp", "operands-differ", "width"};
  events::Finding* finding = log_.add("warp-mask", variants.at(static_cast<int>(fault)), step.site);
  if (finding == nullptr) return;
  if (fault == MaskFault::bad_width) {
    if (log_.is_inside(cub_headers, step.site)) return log_.dismiss();  // It has its own shuffles.
    finding->facts.emplace_back("width", std::int64_t{static_cast<std::int32_t>(mask)});
  }
  log_.witness(*finding, "call", step);
  finding->facts.emplace_back("mask", std::int64_t{mask});
  finding->facts.emplace_back("lane", std::int64_t{first_lane(step.lanes)});
  if (other) log_.add_other(*finding, *other);
}

}  // namespace kata::sim
