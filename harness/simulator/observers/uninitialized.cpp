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
/// A group hands no such result to its caller, unless members are missing.
bool UninitializedDetector::is_library_scratch(const Origin& origin, Site use) const {
  if (origin.kind == Origin::Kind::unknown) return log_.launch().kernel->from_toolkit;
  if (origin.kind == Origin::Kind::memory && origin.region.space == Space::global) return false;
  return log_.is_inside(cub_headers, origin.site) ||
         (log_.is_inside(group_headers, origin.site) && log_.is_inside(group_headers, use));
}

void UninitializedDetector::on_undefined_use(const Step& step, Use use, const Origin& origin) {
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
  if (is_library_scratch(origin, step.site)) return log_.dismiss();
  if (is_known) finding->locations.push_back(log_.locate("origin", origin.site));
  log_.witness(*finding, "use", step);
  finding->facts.emplace_back("use", describe(use));
  finding->facts.emplace_back(is_shuffle ? "lane" : "offset",
                              static_cast<std::int64_t>(origin.offset));
  if (origin.kind == Origin::Kind::memory) FindingLog::describe(*finding, origin.region);
}

}  // namespace kata::sim
