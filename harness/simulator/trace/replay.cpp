#include "simulator/trace/replay.hpp"

#include <algorithm>

#include "simulator/trace/describe.hpp"

namespace kata::sim::trace {
namespace {

using nlohmann::json;

constexpr std::size_t first_steps = 20'000, last_steps = 1'000;
/// Counting each thread's.
constexpr std::size_t most_filmed = 250'000;

/// Values for some lanes of a warp, by a name.
class Columns {
 public:
  void set(const std::string& name, int lane, json value) {
    json& column = columns_[name];
    if (column.is_null()) column = json(warp_size, nullptr);
    column[lane] = std::move(value);
  }
  /// A column in which all these lanes agree becomes that one value.
  json take(LaneMask lanes) {
    for (json& column : columns_) {
      const json first = column[first_lane(lanes)];
      bool agree = true;
      for (const int lane : Lanes(lanes)) agree = agree && column[lane] == first;
      if (agree) column = first;
    }
    return std::move(columns_);
  }

 private:
  json columns_ = json::object();
};

/// Notes where the cell lies in the picture of its array.
void add_to_picture(const Item& item, const std::string& name, json& shared) {
  const Object& array = *item.cell.object;
  json& picture = shared[array.name];
  if (picture.is_null()) {
    const DataType* row = array.type->element;
    while (row && row->kind == DataType::Kind::array && row->element->kind == row->kind)
      row = row->element;
    const std::uint64_t each = item.value.type->size;
    picture = {{"cell_bytes", each},
               {"cells", array.bytes / each},
               {"columns", row && row->kind == DataType::Kind::array ? row->size / each : 0}};
  }
  picture["places"][name] = item.cell.offset / picture["cell_bytes"].get<std::uint64_t>();
}

/// The first load, or store, of every lane; then the second, and so on.
json describe_moves(const std::map<int, LineStep>& steps, std::vector<Item> LineStep::*kind,
                    const Objects& objects, json& shared) {
  std::vector<Columns> turns;
  LaneMask lanes = 0;
  for (const auto& [lane, step] : steps) {
    lanes |= lane_bit(lane);
    const std::vector<Item>& items = step.*kind;
    turns.resize(std::max(turns.size(), items.size()));
    for (std::size_t turn = 0; turn < items.size(); ++turn) {
      const Item& item = items[turn];
      const std::string name = item.cell.object->name_at(item.cell.offset);
      if (item.cell.object->space == Space::shared) add_to_picture(item, name, shared);
      turns[turn].set("at", lane, name);
      turns[turn].set("value", lane, describe(item.value, objects));
    }
  }
  json all = json::array();
  for (Columns& turn : turns) all.push_back(turn.take(lanes));
  return all;
}

}  // namespace

Replay::Replay(const Record& sample, int lane, bool with_block)
    : sample_(sample),
      lane_(lane),
      walker_(lane, [this](const LineStep& step, const Walker&) { add_to_path(step); }) {
  for (std::uint32_t thread = 0; with_block && thread < volume(sample.work->block); ++thread) {
    const int its_lane = static_cast<int>(thread % warp_size);
    block_.emplace_back(its_lane, [this, thread, its_lane](const LineStep& step, const Walker&) {
      WarpStep& together = film_[step.time];
      together.warp = thread / warp_size;
      together.lanes[its_lane] = step;
      ++filmed_;
    });
  }
}

void Replay::add_to_path(const LineStep& step) {
  if (path_.size() < first_steps + last_steps)
    path_.push_back(step);
  else
    path_[first_steps + (steps_ - first_steps) % last_steps] = step;
  ++steps_;
}

void Replay::feed(const Tape& tape, std::uint32_t index) {
  const Record& record = tape.records()[index];
  if (record.work != sample_.work || record.block != sample_.block) return;
  if (record.warp == sample_.warp && (record.lanes & lane_bit(lane_)) != 0)
    walker_.feed(tape, index);
  if (block_.empty() || filmed_ >= most_filmed) return;
  for (const int lane : Lanes(record.lanes))
    block_[std::size_t{record.warp} * warp_size + lane].feed(tape, index);
}

json Replay::describe_film(const Objects& objects) const {
  json steps = json::array(), shared = json::object();
  for (const auto& [time, together] : film_) {
    const Place& place = *together.lanes.begin()->second.place;
    Columns values;
    LaneMask lanes = 0;
    bool waits = false;
    for (const auto& [lane, step] : together.lanes) {
      lanes |= lane_bit(lane);
      waits |= step.waits;
      for (const Item& item : step.values)
        values.set(item.cell.object->name_at(item.cell.offset), lane,
                   describe(item.value, objects));
    }
    json& fields = steps.emplace_back(describe(place.line));
    fields["warp"] = together.warp;
    fields["lanes"] = lanes;
    fields["depth"] = place.own.frame->depth;
    fields["waits"] = waits;
    fields["values"] = values.take(lanes);
    fields["loads"] = describe_moves(together.lanes, &LineStep::loads, objects, shared);
    fields["stores"] = describe_moves(together.lanes, &LineStep::stores, objects, shared);
  }
  return {{"block", sample_.work->block},
          {"steps", std::move(steps)},
          {"shared", std::move(shared)},
          {"is_whole", filmed_ < most_filmed}};
}

void Replay::finish(json& event, const Objects& objects) {
  walker_.end_step();
  event["thread"] = describe_thread(sample_, lane_);
  const std::uint64_t left_out = steps_ - path_.size();
  if (left_out > 0)
    std::rotate(path_.begin() + first_steps,
                path_.begin() + static_cast<std::ptrdiff_t>(first_steps + left_out % last_steps),
                path_.end());
  json& steps = event["trace"] = json::array();
  for (const LineStep& step : path_) steps.push_back(describe(step, objects));
  if (left_out > 0) steps[first_steps]["left_out_before"] = left_out;
  if (block_.empty()) return;
  for (Walker& walker : block_) walker.end_step();
  event["film"] = describe_film(objects);
}

}  // namespace kata::sim::trace
