#include "simulator/observers/bad_access.hpp"

namespace kata::sim {
namespace {

std::pair<std::string_view, std::string_view> classify(const Fault& fault) {
  switch (fault.kind) {
    case Fault::Kind::out_of_bounds:
      if (fault.region->kind == Region::Kind::dynamic_shared)
        return {"out-of-bounds", "dynamic-shared"};
      return {"out-of-bounds", fault.address < fault.region->address ? "before" : "past"};
    case Fault::Kind::misaligned:
      return {"misaligned", "access"};
    case Fault::Kind::freed:
      return {"use-after-free", "kernel"};
    case Fault::Kind::null_pointer:
      return {"out-of-bounds", "null"};
    case Fault::Kind::wild_pointer:
      return {"out-of-bounds", "wild"};
    case Fault::Kind::host_pointer:
      return {"host-pointer", "kernel"};
    case Fault::Kind::other_device:
      return {"api-misuse", "kernel-on-other-device"};
    case Fault::Kind::read_only:
      return {"api-misuse", "constant-write"};
    case Fault::Kind::copy_in_flight:
      return {"race", "copy-in-flight"};
    case Fault::Kind::source_in_flight:
      return {"race", "source-in-flight"};
    case Fault::Kind::bad_free:
      break;
  }
  return {"api-misuse", "kernel-free"};
}

}  // namespace

void BadAccessDetector::on_fault(const Fault& fault) {
  const auto [kind, variant] = classify(fault);
  events::Finding* finding = log_.add(kind, variant, fault.step.site);
  if (finding == nullptr) return;
  log_.witness(*finding, "access", fault.step);
  if (fault.copy) finding->locations.push_back(log_.locate("copy", *fault.copy));
  finding->facts.emplace_back("action", fault.access == AccessKind::load    ? "reads"
                                        : fault.access == AccessKind::store ? "writes"
                                                                            : "updates");
  finding->facts.emplace_back("bytes", std::int64_t{fault.size});
  if (const Region* region = fault.region) {
    if (region->freed && !region->freed_at.empty())
      finding->locations.push_back({.role = "free", .host = region->freed_at});
    FindingLog::describe(*finding, *region);
    const auto offset = static_cast<std::int64_t>(fault.address - region->address);
    finding->facts.emplace_back("offset", offset);
    if (fault.size > 0 && offset % fault.size == 0) {
      finding->facts.emplace_back("index", offset / fault.size);
      finding->facts.emplace_back("length", static_cast<std::int64_t>(region->size / fault.size));
    }
  }
  const bool is_static = fault.region && fault.region->allocated_at.empty() &&
                         fault.region->kind != Region::Kind::dynamic_shared;
  if (!is_static) log_.add_launch(*finding);
}

}  // namespace kata::sim
