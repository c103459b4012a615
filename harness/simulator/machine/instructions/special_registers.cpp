// %tid, %ctaid and the other registers that the hardware provides.
#include "simulator/card/target.hpp"
#include "simulator/machine/address_layout.hpp"
#include "simulator/machine/execution.hpp"
#include "simulator/machine/instructions/families.hpp"

namespace kata::sim {
namespace {

struct Special {
  std::string_view name;
  std::uint64_t (*read)(const Execution& execution, int lane, int axis);
};

using In = const Execution&;
using Value = std::uint64_t;

Value clock(In e, int, int) { return e.machine.clock; }
Value zero(In, int, int) { return 0; }

constexpr Special specials[] = {
    {"%ntid", [](In e, int, int axis) -> Value { return e.launch.block[axis]; }},
    {"%ctaid", [](In e, int, int axis) -> Value { return e.block->coordinates[axis]; }},
    {"%nctaid", [](In e, int, int axis) -> Value { return e.launch.grid[axis]; }},
    {"%warpid", [](In e, int, int) -> Value { return e.warp->index; }},
    {"%nwarpid", [](In, int, int) -> Value { return target().card.residency.warps; }},
    {"%smid",
     [](In e, int, int) -> Value { return e.block->index % target().card.multiprocessors; }},
    {"%nsmid", [](In, int, int) -> Value { return target().card.multiprocessors; }},
    {"%gridid", zero},
    {"%clock", clock},
    {"%clock64", clock},
    {"%globaltimer", clock},
    {"%globaltimer_lo", clock},
    {"%dynamic_smem_size", [](In e, int, int) -> Value { return e.launch.dynamic_shared_bytes; }},
    {"%total_smem_size", [](In e, int, int) -> Value { return e.block->shared_data.size() - 1; }},
    {"%envreg1", [](In e, int, int) -> Value { return e.grid_workspace >> 32; }},
    {"%envreg2", [](In e, int, int) -> Value { return e.grid_workspace & UINT32_MAX; }},
    {"%reserved_smem_offset_1",
     [](In, int, int) -> Value { return layout::shared_address(layout::reserved_window); }},
    // The rest differ from lane to lane.
    {"%laneid", [](In, int lane, int) -> Value { return lane; }},
    {"%lanemask_eq", [](In, int lane, int) -> Value { return lane_bit(lane); }},
    {"%lanemask_lt", [](In, int lane, int) -> Value { return lane_bit(lane) - 1; }},
    {"%lanemask_le", [](In, int lane, int) -> Value { return 2 * lane_bit(lane) - 1; }},
    {"%lanemask_ge", [](In, int lane, int) -> Value { return -lane_bit(lane); }},
    {"%lanemask_gt", [](In, int lane, int) -> Value { return -(2 * lane_bit(lane)); }},
};

// `variant` indexes `specials`, and `offset` is the axis.

void read_thread_index(Execution& execution, const Instruction& instruction) {
  execution.write(instruction.results[0],
                  execution.thread_coordinates[execution.warp->index][instruction.offset]);
}

void read_uniform(Execution& execution, const Instruction& instruction) {
  LaneValues values;
  values.fill(specials[instruction.variant].read(execution, 0, instruction.offset));
  execution.write(instruction.results[0], values);
}

void read_by_lane(Execution& execution, const Instruction& instruction) {
  LaneValues values;
  for (int lane = 0; lane < warp_size; ++lane)
    values[lane] = specials[instruction.variant].read(execution, lane, 0);
  execution.write(instruction.results[0], values);
}

}  // namespace

std::optional<Instruction> make_special_read(std::string_view name) {
  int axis = 0;
  if (name.ends_with(".x") || name.ends_with(".y") || name.ends_with(".z")) {
    axis = name.back() - 'x';
    name.remove_suffix(2);
  }
  if (name == "%tid") return Instruction{.execute = read_thread_index, .offset = axis};
  for (std::uint32_t index = 0; index < std::size(specials); ++index)
    if (specials[index].name == name)
      return Instruction{.execute = name.starts_with("%lane") ? read_by_lane : read_uniform,
                         .offset = axis,
                         .variant = index};
  return std::nullopt;
}

}  // namespace kata::sim
