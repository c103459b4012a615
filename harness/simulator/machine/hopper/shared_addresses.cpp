#include "simulator/machine/hopper/shared_addresses.hpp"

#include <algorithm>

#include "simulator/machine/decoder.hpp"
#include "simulator/machine/execution.hpp"
#include "simulator/machine/hopper/cluster.hpp"

namespace kata::sim {
namespace {

constexpr std::uint32_t longest_swizzle_pattern = 1024;

void read_shared_address(Execution& execution, const Instruction& instruction) {
  const std::vector<SharedArray>& arrays = execution.run.kernel.shared_arrays;
  const auto array =
      std::ranges::find(arrays, instruction.as<SpecialRegister>().axis, &SharedArray::window);
  execution.fill(instruction.results[0],
                 execution.block.shared[array - arrays.begin()].address & UINT32_MAX);
}

}  // namespace

std::uint64_t place_shared_array(const Run& run, const SharedArray& array, std::uint32_t rank) {
  if (!has_real_shared_addresses(run.kernel.info.capability))
    return layout::shared_base + layout::shared_address(array.window);
  // The driver's scratch memory comes first, though it is listed after the static arrays.
  const std::vector<SharedArray>& arrays = run.kernel.shared_arrays;
  const bool is_scratch = array.window == layout::reserved_window;
  const bool is_dynamic = &array == &arrays.back();
  const std::uint64_t room = (1 << shared_address_bits) - arrays.back().offset -
                             std::uint64_t{run.launch.dynamic_shared_bytes};
  const std::uint64_t gap =
      room / (arrays.size() + 1) / longest_swizzle_pattern * longest_swizzle_pattern;
  const std::uint64_t place = is_scratch   ? gap
                              : is_dynamic ? gap * arrays.size() + array.offset
                                           : gap * (&array - arrays.data() + 2) +
                                                 layout::reserved_shared_bytes + array.offset;
  return at_rank(layout::shared_base + place, rank);
}

Slot shared_address_of(Decoder& decoder, std::uint32_t window) {
  if (!has_real_shared_addresses(decoder.function().program->syntax().capability))
    return decoder.constant(layout::shared_address(window));
  return decoder.emit_helper({.execute = read_shared_address,
                              .role = Role::thread_value,
                              .detail = SpecialRegister{.axis = static_cast<std::uint16_t>(window)},
                              .effects = {.self_contained = true}});
}

Region* find_shared_array(const Block& block, std::uint64_t address) {
  const std::vector<Block*>& blocks = block.cluster->blocks;
  if (rank_in(address) >= blocks.size()) return nullptr;
  std::vector<Region>& arrays = blocks[rank_in(address)]->shared;
  const Region& scratch = arrays[arrays.size() - 2];
  const auto distance = [&](const Region& array) -> std::uint64_t {
    if (array.contains(address, 1)) return 0;
    if (&array == &scratch || array.name.empty()) return UINT64_MAX;  // The program names neither.
    constexpr int rarity = 4;  // Of a negative index, against one that is too large.
    return address < array.address ? rarity * (array.address - address)
                                   : address - array.address - array.size + 1;
  };
  return &*std::ranges::min_element(arrays, {}, distance);
}

bool is_remote(const Execution& execution, std::uint64_t address) {
  return layout::tag_of(address) == layout::shared_tag &&
         has_real_shared_addresses(execution.run.kernel.info.capability) &&
         rank_in(address) != execution.block.rank;
}

}  // namespace kata::sim
