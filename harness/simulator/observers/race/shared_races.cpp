#include "simulator/observers/race/shared_races.hpp"

#include <algorithm>

namespace kata::sim {
namespace {

constexpr std::size_t longest_log = 8192;

}  // namespace

SharedRaces::SharedRaces(Journal& journal, RaceReporter& reporter)
    : journal_(journal), reporter_(reporter), finder_(true, [this](const Race& race) {
        const Touch &first = race.first.touch, &second = race.second.touch;
        const auto [place, added] = race_places_.try_emplace(
            {first.site, second.site, distance(first.warp, second.warp)}, races_.size());
        if (added) races_.emplace_back(race, 0);
        ++races_[place->second].second;
      }) {}

void SharedRaces::begin_launch(const Launch& launch, const CodeMap& code) {
  follows_signals_ = launch.kernel->conduct.orders > Distance::lanes;
  finder_.begin_launch(launch, code);
}

void SharedRaces::end_block(std::uint64_t block) {
  const bool was_used = has_checked_ || !written_.empty();
  check(true);
  if (was_used) finder_.end_block(block);
}

void SharedRaces::on_access(const Access& access) {
  if (access.region->space != Space::shared) {
    if (access.ordering.signals()) log_.add(access);
  } else {
    log_.add(access);
    has_plain_ |= !access.ordering.strong;
    if (access.writes()) {
      auto written = std::ranges::find(written_, access.region, &Written::region);
      if (written == written_.end())
        written = written_.insert(written, {access.region, access.first});
      written->first = std::min(written->first, access.first);
      written->end = std::max(written->end, access.end());
    }
  }
  if (log_.size() >= longest_log) check(false);
}

void SharedRaces::on_fence(const Step& step, bool block_scope) {
  log_.add([=](Observer& finder) { finder.on_fence(step, block_scope); });
}

void SharedRaces::on_arrive(const Step& step, std::uint64_t key) {
  log_.add([=](Observer& finder) { finder.on_arrive(step, key); });
}

void SharedRaces::on_depart(const Step& step, std::uint64_t key) {
  log_.add([=](Observer& finder) { finder.on_depart(step, key); });
}

bool SharedRaces::may_race(const Access& access) const {
  if (follows_signals_ && access.ordering.signals()) return true;
  return std::ranges::any_of(written_, [&](const Written& written) {
    return written.region == access.region && access.first < written.end &&
           written.first < access.end();
  });
}

void SharedRaces::check(bool is_over) {
  if (is_over && (written_.empty() || !has_plain_)) {
    log_.clear();
  } else {
    has_checked_ = true;
    log_.drain(std::array<Observer*, 1>{&finder_}, [&](const Access& access) {
      if (!is_over || may_race(access)) finder_.on_access(access);
    });
  }
  if (!races_.empty()) {
    journal_.add_errand([&reporter = reporter_, races = std::exchange(races_, {})] {
      for (const auto& [race, count] : races) reporter.report(race, count);
    });
    race_places_.clear();
  }
  if (!is_over) return;
  if (std::exchange(has_checked_, false)) finder_.forget_all();
  written_.clear();
  has_plain_ = false;
}

}  // namespace kata::sim
