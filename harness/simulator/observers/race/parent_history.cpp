#include "simulator/observers/race/parent_history.hpp"

#include <algorithm>

namespace kata::sim {
namespace {

/// Bounds a history at 80 MiB. What comes later is not compared with the children.
constexpr std::uint32_t most_strokes = 2 << 20;

}  // namespace

LaneMask ParentHistory::lanes_before(const Stroke& stroke, std::size_t index) {
  const auto found = enqueuers.find(index);
  if (found == enqueuers.end()) return stroke.lanes;
  auto& [step, time, knew] = found->second;
  if (stroke.time >= time) return 0;
  order.select(knew);
  return order.followed(stroke.touch, stroke.lanes, warp_id(step), first_lane(step.lanes),
                        HappensBefore::Search::thorough);
}

void ParentRaces::begin_launch(const Launch& launch, const CodeMap& code) {
  GlobalRaces::begin_launch(launch, code);
  history_ = {};
  time_ = 0;
}

void ParentRaces::end_launch() {
  history_.order = std::move(order());
  for (auto& [region, strokes] : history_.strokes)
    std::ranges::stable_sort(strokes, {}, &ParentHistory::Stroke::first);
  GlobalRaces::end_launch();
}

void ParentRaces::on_access(const Access& access) {
  GlobalRaces::on_access(access);
  if (access.region->space != Space::global || time_ >= most_strokes) return;
  std::vector<ParentHistory::Stroke>& strokes = history_.strokes[access.region];
  if (access.scatter == nullptr) {
    strokes.push_back(
        {access.first, latest_touch(), time_++, access.step.lanes, access.size, access.stride});
    return;
  }
  for (const int lane : Lanes(access.step.lanes))
    strokes.push_back({access.offset(lane), latest_touch(), time_++, lane_bit(lane), access.size});
}

void ParentRaces::on_enqueue(const Step& step, std::size_t index) {
  order().select(step.block);
  history_.enqueuers[index] = {step, time_, order().snapshot(warp_id(step))};
}

}  // namespace kata::sim
