#include "simulator/observers/hopper/async_misuse.hpp"

#include "simulator/machine/hopper/events.hpp"

namespace kata::sim {
namespace {

std::pair<std::string_view, std::string_view> classify(Misuse::Kind kind) {
  using enum Misuse::Kind;
  switch (kind) {
    case copy_address:
      return {"misaligned", "bulk-address"};
    case copy_size:
      return {"misaligned", "bulk-size"};
    case box_start:
      return {"misaligned", "box-start"};
    case negative_store:
      return {"out-of-bounds", "tensor-store"};
    case swizzled_tile:
      return {"misaligned", "swizzled-tile"};
    case no_tensor_map:
      return {"api-misuse", "no-tensor-map"};
    case tensor_map_place:
      return {"api-misuse", "tensor-map-place"};
    case tensor_rank:
      return {"api-misuse", "tensor-rank"};
    case multicast_mask:
      return {"out-of-bounds", "multicast"};
    case barrier_elsewhere:
      return {"api-misuse", "barrier-elsewhere"};
    case no_product_fence:
      return {"race", "wgmma-fence"};
    case partial_warpgroup:
      break;
  }
  return {"warp-mask", "warpgroup"};
}

}  // namespace

void AsyncMisuseDetector::on_async(const AsyncEvent& event) {
  const auto* misuse = std::get_if<Misuse>(&event.what);
  if (misuse == nullptr) return;
  const auto [kind, variant] = classify(misuse->kind);
  events::Finding* finding = log_.add(kind, variant, event.step.site);
  if (finding == nullptr) return;
  // Code that takes the pattern from the address itself is right.
  if (misuse->kind == Misuse::Kind::swizzled_tile) finding->severity = events::Severity::warning;
  log_.witness(*finding, "access", event.step);
  finding->facts.emplace_back("found", misuse->found);
  finding->facts.emplace_back("wanted", misuse->wanted);
  if (misuse->region != nullptr) FindingLog::describe(*finding, *misuse->region);
}

}  // namespace kata::sim
