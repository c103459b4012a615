#include "simulator/observers/finding_log.hpp"

#include <algorithm>

#include "events/channel.hpp"

namespace kata::sim {
namespace {

/// Enough to show every distinct mistake of a kernel, however it was unrolled.
constexpr std::size_t most_per_launch = 2000;

/// Bad synchronisation shows first as a value that is not there yet, but it is the cause.
int precedence(const events::Finding& finding) {
  if (finding.kind == "barrier-divergence" || finding.variant == "never-arrives") return 0;
  return finding.kind == "uninitialized" ? 2 : 1;
}

std::string identity(const events::Finding& finding) {
  std::string text = finding.kind + '.' + finding.variant;
  for (const events::Location& location : finding.locations)
    for (const events::SourceLine& frame : location.device)
      text += ' ' + frame.file + ':' + std::to_string(frame.line);
  return text;
}

std::string_view name_of(const Region& region) {
  if (region.kind == Region::Kind::pinned) return "pinned";
  if (region.kind == Region::Kind::managed) return "managed";
  if (region.kind == Region::Kind::dynamic_shared) return "dynamic shared";
  switch (region.space) {
    case Space::shared:
      return "shared";
    case Space::local:
      return "local";
    case Space::constant:
      return "constant";
    default:
      return "global";
  }
}

}  // namespace

std::string coordinates(std::uint64_t index, const Dim3& size) {
  const int dimensions = size[2] > 1 ? 3 : size[1] > 1 ? 2 : 1;
  if (dimensions == 1) return std::to_string(index);
  std::string text;
  for (int axis = 0; axis < dimensions; index /= size[axis++])
    text += (axis == 0 ? "(" : ",") + std::to_string(index % size[axis]);
  return text + ')';
}

events::Finding* FindingLog::add(std::string_view kind, std::string_view variant, Site site,
                                 std::uint64_t other, std::uint64_t times) {
  if (const auto known = indices_.find({kind, variant, site, other}); known != indices_.end()) {
    std::uint64_t& count = pending_[known->second].count;
    count += count > 0 ? times : 0;
    return nullptr;
  }
  if (pending_.size() == most_per_launch) return nullptr;
  indices_[{kind, variant, site, other}] = pending_.size();
  return &pending_.emplace_back(
      events::Finding{.kind = std::string(kind), .variant = std::string(variant), .count = times});
}

void FindingLog::flush() {
  std::erase_if(pending_, [](const events::Finding& finding) { return finding.count == 0; });
  // An unset value that was used before anything else went wrong is the cause of what followed,
  // unless that is a race or a divergence.
  const auto first = std::ranges::find_if(
      pending_, [](const events::Finding& finding) { return finding.kind != "uninitialized"; });
  const bool unset_leads = first != pending_.end() && first->kind != "race";
  std::ranges::stable_sort(pending_, {}, [&](const events::Finding& finding) {
    return std::min(precedence(finding), unset_leads ? 1 : 2);
  });

  std::vector<events::Finding> folded;
  std::map<std::string, std::size_t> places;
  for (events::Finding& finding : pending_) {
    const std::string id = identity(finding);
    if (places.contains(id)) {
      folded[places[id]].count += finding.count;
    } else if (sent_.insert(id).second) {
      places[id] = folded.size();
      folded.push_back(std::move(finding));
    }
  }
  for (const events::Finding& finding : folded) events::emit(finding);
  discard();
}

void FindingLog::discard() {
  pending_.clear();
  indices_.clear();
}

events::Location FindingLog::locate(std::string role, Site site) const {
  return {std::move(role), code_.frames(site)};
}

bool FindingLog::is_library_code(Site site) const {
  const std::vector<events::SourceLine> frames = code_.frames(site);
  return !frames.empty() && std::ranges::all_of(frames, is_toolkit_file, &events::SourceLine::file);
}

bool FindingLog::is_inside(std::string_view library, Site site) const {
  return std::ranges::any_of(code_.frames(site), [&](const events::SourceLine& frame) {
    return frame.file.find(library) != std::string::npos && is_toolkit_file(frame.file);
  });
}

bool FindingLog::is_work_of(std::string_view library, Site site) const {
  for (const events::SourceLine& frame : code_.frames(site)) {
    if (!is_toolkit_file(frame.file)) break;
    if (frame.file.find(library) != std::string::npos) return true;
  }
  return false;
}

void FindingLog::witness(events::Finding& finding, std::string role, const Step& step) const {
  finding.locations.push_back(locate(std::move(role), step.site));
  if (is_library_code(step.site)) finding.locations.back().host = launch_->operation->where;
  finding.facts.emplace_back("thread", first_thread(step));
  finding.facts.emplace_back("block", coordinates(step.block, launch_->grid));
  finding.facts.emplace_back("kernel", launch_->kernel->name);
}

void FindingLog::describe(events::Finding& finding, const Region& region) {
  finding.facts.emplace_back("space", std::string(name_of(region)));
  finding.facts.emplace_back("name", region.name);
  finding.facts.emplace_back("noun", region.noun());
  // These have a description where the others have a name from the source.
  if ((region.kind == Region::Kind::heap || region.space == Space::param) && !region.name.empty())
    finding.facts.emplace_back("array", region.name);
  finding.facts.emplace_back("size", static_cast<std::int64_t>(region.size));
  if (!region.allocated_at.empty())
    finding.locations.push_back({.role = "allocation", .host = region.allocated_at});
}

void FindingLog::add_other(events::Finding& finding, const Step& other) const {
  finding.locations.push_back(locate("other", other.site));
  finding.facts.emplace_back("other_thread", first_thread(other));
}

std::string FindingLog::first_thread(const Step& step) const {
  return coordinates(step.warp * warp_size + first_lane(step.lanes), launch_->block);
}

void FindingLog::add_launch(events::Finding& finding) const {
  const Operation& operation = *launch_->operation;
  finding.locations.push_back({.role = "launch", .host = operation.where});
  if (operation.nesting) finding.locations.back().device = operation.nesting->frames;
}

}  // namespace kata::sim
