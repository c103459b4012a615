// %tid, %ctaid and the other registers that the hardware provides.
#include <algorithm>

#include "simulator/card/target.hpp"
#include "simulator/machine/execution.hpp"
#include "simulator/machine/instructions/families.hpp"
#include "simulator/machine/program.hpp"

namespace kata::sim {
namespace {

struct Special {
  std::string_view name;
  std::uint64_t (*read)(const Execution& execution, int lane, int axis);
};

using In = const Execution&;
using Value = std::uint64_t;

/// libcu++ waits in a loop that sleeps for longer as time goes by, and may have a time-out.
bool is_backing_off(In e) {
  for (Point at = e.point(); at.frame != nullptr; at = at.caller())
    if (at.frame->function->program->comes_from("threading_support", at.instruction())) return true;
  return false;
}

/// A warp instruction takes several cycles on a GPU. For a warp that keeps looking, time flies, so
/// that a loop which waits for the clock ends soon.
Value clock(In e, int, int) {
  constexpr Value cycles = 16, patience = 256;
  const Value waited = std::max(++e.warp->clock_reads, patience) - patience;
  // After a second of that, time goes round. Any time-out then ends, and a wait with none comes
  // back to the same state, which makes it a hang. Lanes that take turns all see every stride.
  constexpr Value a_second = 1 << 13, strides = 37;
  if (waited > a_second && is_backing_off(e)) return waited % strides * (UINT64_MAX / strides);
  return cycles * (e.machine.clock + e.executed + waited * waited);
}
Value zero(In, int, int) { return 0; }

constexpr Special specials[] = {
    {"%ctaid", [](In e, int, int axis) -> Value { return e.block.coordinates[axis]; }},
    {"%warpid", [](In e, int, int) -> Value { return e.warp->index; }},
    {"%nwarpid", [](In, int, int) -> Value { return target().card.residency.warps; }},
    {"%smid",
     [](In e, int, int) -> Value { return e.block.index % target().card.multiprocessors; }},
    {"%nsmid", [](In, int, int) -> Value { return target().card.multiprocessors; }},
    {"%gridid", zero},
    {"%clock", clock},
    {"%clock64", clock},
    {"%globaltimer", clock},
    {"%globaltimer_lo", clock},
    {"%dynamic_smem_size",
     [](In e, int, int) -> Value { return e.run.launch.dynamic_shared_bytes; }},
    {"%total_smem_size", [](In e, int, int) -> Value { return e.block.shared_data.size() - 1; }},
    {"%envreg1", [](In e, int, int) -> Value { return e.run.grid_workspace >> 32; }},
    {"%envreg2", [](In e, int, int) -> Value { return e.run.grid_workspace & UINT32_MAX; }},
    {"%is_explicit_cluster", [](In e, int, int) -> Value { return e.run.launch.has_clusters; }},
    {"%cluster_ctarank", [](In e, int, int) -> Value { return e.block.rank; }},
    {"%cluster_nctarank", [](In e, int, int) -> Value { return volume(e.run.launch.cluster); }},
    {"%cluster_nctaid", [](In e, int, int axis) -> Value { return e.run.launch.cluster[axis]; }},
    {"%cluster_ctaid",
     [](In e, int, int axis) -> Value {
       return e.block.coordinates[axis] % e.run.launch.cluster[axis];
     }},
    {"%clusterid",
     [](In e, int, int axis) -> Value {
       return e.block.coordinates[axis] / e.run.launch.cluster[axis];
     }},
    {"%nclusterid",
     [](In e, int, int axis) -> Value {
       return e.run.launch.grid[axis] / e.run.launch.cluster[axis];
     }},
    // The rest differ from lane to lane.
    {"%laneid", [](In, int lane, int) -> Value { return lane; }},
    {"%lanemask_eq", [](In, int lane, int) -> Value { return lane_bit(lane); }},
    {"%lanemask_lt", [](In, int lane, int) -> Value { return lane_bit(lane) - 1; }},
    {"%lanemask_le", [](In, int lane, int) -> Value { return 2 * lane_bit(lane) - 1; }},
    {"%lanemask_ge", [](In, int lane, int) -> Value { return -lane_bit(lane); }},
    {"%lanemask_gt", [](In, int lane, int) -> Value { return -(2 * lane_bit(lane)); }},
};

void read_thread_index(Execution& execution, const Instruction& instruction) {
  const auto& coordinates = execution.run.thread_coordinates[execution.warp->index];
  execution.write(execution.target(instruction.results[0]),
                  coordinates[instruction.as<SpecialRegister>().axis], execution.lanes, false);
}

void read_uniform(Execution& execution, const Instruction& instruction) {
  const auto [index, axis] = instruction.as<SpecialRegister>();
  execution.fill(instruction.results[0], specials[index].read(execution, 0, axis));
}

void read_by_lane(Execution& execution, const Instruction& instruction) {
  const Special& special = specials[instruction.as<SpecialRegister>().index];
  LaneValues values;
  for (int lane = 0; lane < warp_size; ++lane) values[lane] = special.read(execution, lane, 0);
  execution.write(instruction.results[0], values);
}

void read_launch_value(Execution& execution, const Instruction& instruction) {
  execution.fill(instruction.results[0], execution.run.value_of(instruction.as<LaunchValue>()));
}

}  // namespace

Instruction make_launch_value(const LaunchValue& value) {
  return {.execute = read_launch_value, .role = Role::launch_value, .detail = value};
}

std::optional<Instruction> make_special_read(std::string_view name) {
  std::uint16_t axis = 0;
  if (name.ends_with(".x") || name.ends_with(".y") || name.ends_with(".z")) {
    axis = name.back() - 'x';
    name.remove_suffix(2);
  }
  if (name == "%ntid") return make_launch_value({LaunchValue::Source::block_size, axis});
  if (name == "%nctaid") return make_launch_value({LaunchValue::Source::grid_size, axis});
  const auto* special = std::ranges::find(specials, name, &Special::name);
  if (special == std::end(specials) && name != "%tid") return std::nullopt;
  const bool is_clock = name != "%tid" && special->read == clock;
  return Instruction{
      .execute = name == "%tid"              ? read_thread_index
                 : name.starts_with("%lane") ? read_by_lane
                                             : read_uniform,
      .role = is_clock ? Role::other : Role::thread_value,
      .detail = SpecialRegister{static_cast<std::uint16_t>(special - specials), axis},
      .effects = {.unrepeatable = is_clock, .self_contained = true}};
}

}  // namespace kata::sim
