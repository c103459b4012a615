#include "simulator/observers/race/race_report.hpp"

#include <string>

namespace kata::sim {
namespace {

std::string_view variant_of(const HappensBefore& order, const Race& race) {
  if (!race.first.touch || !race.second.touch || race.first.touch->clock < order.launch_start())
    return "streams";
  const ThreadId a = race.first.touch->thread, b = race.second.touch->thread;
  if (block_of(a) != block_of(b)) return "blocks";
  if (race.first.kind == AccessKind::atomic || race.second.kind == AccessKind::atomic)
    return "atomic";
  return a / warp_size == b / warp_size ? "warp" : "block";
}

std::uint32_t identify(const Racer& racer) {
  if (racer.touch) return racer.touch->site;
  return racer.transfer->where.empty() ? 0 : ~static_cast<std::uint32_t>(racer.transfer->where[0]);
}

void add_side(report::Finding& finding, const FindingLog& log, const HappensBefore& order,
              const std::string& role, const Racer& racer) {
  finding.facts.emplace_back(role + "_action", racer.kind == AccessKind::load ? "reads"
                                               : racer.kind == AccessKind::store
                                                   ? "writes"
                                                   : "atomically updates");
  if (!racer.touch) {
    finding.locations.push_back({.role = role, .host = racer.transfer->where});
    finding.facts.emplace_back(role + "_operation", racer.transfer->name);
    return;
  }
  const HappensBefore::PastLaunch& launch = order.launch_at(racer.touch->clock);
  finding.locations.push_back(log.locate(role, racer.touch->site));
  if (log.is_library_code(racer.touch->site))
    finding.locations.back().host = launch.operation->where;
  finding.facts.emplace_back(role + "_operation", launch.operation->name);
  finding.facts.emplace_back(role + "_thread",
                             coordinates(index_in_block(racer.touch->thread), launch.block));
  finding.facts.emplace_back(role + "_block",
                             coordinates(block_of(racer.touch->thread), launch.grid));
}

}  // namespace

void report_race(FindingLog& log, const HappensBefore& order, const Race& race) {
  const std::string_view variant = variant_of(order, race);
  const std::uint32_t a = identify(race.first), b = identify(race.second);
  report::Finding* finding = log.add("race", variant, std::max(a, b), std::min(a, b));
  if (finding == nullptr) return;
  // A library's kernels, and the warps of a large tile, synchronise in ways of their own.
  const auto is_own_affair = [&](Site site) {
    return log.is_library_code(site) || log.is_inside(group_headers, site);
  };
  if (variant != "streams" && is_own_affair(a) && is_own_affair(b)) return log.dismiss();

  add_side(*finding, log, order, "second", race.second);
  add_side(*finding, log, order, "first", race.first);
  if (variant == "streams") {
    for (const auto& [role, racer] :
         {std::pair("second_launch", &race.second), std::pair("first_launch", &race.first)})
      if (racer->touch)
        finding->locations.push_back(
            {.role = role, .host = order.launch_at(racer->touch->clock).operation->where});
  }
  if (variant != "streams" && race.region->space == Space::shared &&
      race.second.kind == AccessKind::load && log.is_async_copy(a))
    finding->facts.emplace_back("first_means", "an asynchronous copy");
  finding->facts.emplace_back("offset", static_cast<std::int64_t>(race.offset));
  FindingLog::describe(*finding, *race.region);
}

}  // namespace kata::sim
