#include "simulator/observers/uninitialized.hpp"

namespace kata::sim {
namespace {

const char* describe(Use use) {
  switch (use) {
    case Use::store:
      return "stores a result computed from it";
    case Use::branch:
      return "branches on it";
    case Use::address:
      return "uses it in an address";
    case Use::print:
      break;
  }
  return "prints it";
}

}  // namespace

/// CUB and cooperative groups compute with spare cells and lanes, and then ignore the results.
/// A result that they hand to their caller is the caller's affair. So is an input of a block's
/// reduction, which computes with none that it will not use.
bool UninitializedDetector::is_library_scratch(const Origin& origin, Site use) const {
  if (origin.kind == Origin::Kind::unknown) return log_.launch().kernel->from_toolkit;
  if (origin.kind == Origin::Kind::memory && origin.region.space == Space::global) return false;
  const bool is_callers =
      origin.kind == Origin::Kind::variable || origin.region.space == Space::local;
  if (is_callers && !log_.is_library_code(use) && log_.is_inside("/cub/block/block_reduce", use))
    return false;
  const auto stays_in = [&](std::string_view library) {
    return log_.is_inside(library, origin.site) && log_.is_inside(library, use);
  };
  return stays_in(cub_headers) || stays_in(group_headers);
}

void UninitializedDetector::on_undefined_use(const Step& step, Use use, const Origin& origin) {
  if (origin.kind == Origin::Kind::product_in_flight) {
    if (events::Finding* finding = log_.add("race", "sums-in-flight", step.site)) {
      log_.witness(*finding, "use", step);
      finding->locations.push_back(log_.locate("product", origin.site));
    }
    return;
  }
  const auto [known, is_new] = is_scratch_.try_emplace({&origin, step.site});
  if (is_new) known->second = is_library_scratch(origin, step.site);
  if (known->second) return;
  const bool is_shuffle = origin.kind == Origin::Kind::shuffle;
  const bool is_variable = origin.kind == Origin::Kind::variable;
  const bool is_known = origin.kind != Origin::Kind::unknown;
  // One mistake is one finding, wherever the value went afterwards.
  events::Finding* finding = log_.add(is_shuffle ? "warp-mask" : "uninitialized",
                                      is_shuffle    ? "absent-lane"
                                      : is_variable ? "variable"
                                      : is_known    ? "memory"
                                                    : "value",
                                      is_known ? origin.site : step.site);
  if (finding == nullptr) return;
  if (is_known) finding->locations.push_back(log_.locate("origin", origin.site));
  log_.witness(*finding, "use", step);
  finding->facts.emplace_back("use", describe(use));
  finding->facts.emplace_back(is_shuffle ? "lane" : "offset",
                              static_cast<std::int64_t>(origin.offset));
  if (origin.kind == Origin::Kind::memory) FindingLog::describe(*finding, origin.region);
}

}  // namespace kata::sim
