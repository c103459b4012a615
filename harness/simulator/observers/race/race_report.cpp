#include "simulator/observers/race/race_report.hpp"

#include <algorithm>

namespace kata::sim {
namespace {

std::string_view variant_of(const Touch& first, const Touch& second, const Conduct& conduct) {
  const Distance apart = distance(first.warp, second.warp);
  const bool is_plain = !first.sort().is_strong() && !second.sort().is_strong();
  if (apart == Distance::blocks && first.sort().is_strong() && second.sort().is_strong())
    return "scope";
  if (apart == Distance::blocks) return conduct.talks && is_plain ? "unfenced" : "blocks";
  if (first.kind() == AccessKind::atomic || second.kind() == AccessKind::atomic) return "atomic";
  return apart == Distance::lanes ? "warp" : "block";
}

void add_side(events::Finding& finding, const FindingLog& log, const std::string& role,
              const Racer& racer) {
  const Launch& launch = log.launch();
  const Touch& touch = racer.touch;
  finding.locations.push_back(log.locate(role, touch.site));
  if (log.is_library_code(touch.site)) finding.locations.back().host = launch.operation->where;
  finding.facts.emplace_back(role + "_action", action_of(touch.kind()));
  finding.facts.emplace_back(role + "_operation", launch.operation->name);
  finding.facts.emplace_back(
      role + "_thread",
      coordinates(index_in_block(touch.warp) * warp_size + racer.lane, launch.block));
  finding.facts.emplace_back(role + "_block", coordinates(block_of(touch.warp), launch.grid));
}

}  // namespace

const char* action_of(AccessKind kind) {
  if (kind == AccessKind::atomic) return "atomically updates";
  return kind == AccessKind::load ? "reads" : "writes";
}

void RaceReporter::report(const Race& race, std::uint64_t count) {
  const Touch &first = race.first.touch, &second = race.second.touch;
  if (first.is_swap && !second.sort().writes())
    reads_against_swaps_.try_emplace(second.site, race);
  else if (second.is_swap && !first.sort().writes())
    reads_against_swaps_.try_emplace(first.site, race);
  else
    add_finding(race, count);
}

void RaceReporter::end_launch() {
  for (const auto& [site, race] : std::exchange(reads_against_swaps_, {})) {
    const auto follows = [this, read = site](Site swap) { return code_->comes_before(read, swap); };
    if (std::ranges::none_of(swaps_, follows)) add_finding(race, 1);
  }
  swaps_.clear();
}

void RaceReporter::add_finding(const Race& race, std::uint64_t count) {
  const Touch &first = race.first.touch, &second = race.second.touch;
  events::Finding* finding =
      log_.add("race", variant_of(first, second, log_.launch().kernel->conduct),
               std::max(first.site, second.site), std::min(first.site, second.site), count);
  if (finding == nullptr) return;
  // A library's kernels, and the warps of a large tile, synchronise in ways of their own.
  const auto is_own_affair = [&](Site site) {
    return log_.is_library_code(site) || log_.is_work_of(group_headers, site);
  };
  if (is_own_affair(first.site) && is_own_affair(second.site)) return log_.dismiss();
  if (race.region->space == Space::shared && log_.is_inside(cub_headers, first.site) &&
      log_.is_inside(cub_headers, second.site))
    finding->variant = "cub-storage";
  add_side(*finding, log_, "second", race.second);
  add_side(*finding, log_, "first", race.first);
  if (race.region->space == Space::shared && !second.sort().writes() &&
      log_.is_async_copy(first.site))
    finding->facts.emplace_back("first_means", "an asynchronous copy");
  finding->facts.emplace_back("offset", static_cast<std::int64_t>(race.offset));
  FindingLog::describe(*finding, *race.region);
}

}  // namespace kata::sim
