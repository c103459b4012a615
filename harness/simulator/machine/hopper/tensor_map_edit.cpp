// tensormap.replace and tensormap.cp_fenceproxy: a kernel changes a tensor map, and publishes it.

#include <cstddef>

#include "simulator/machine/addressing.hpp"
#include "simulator/machine/hopper/tensor_map.hpp"
#include "simulator/machine/instructions/families.hpp"
#include "simulator/machine/tensor/whole_warp.hpp"

namespace kata::sim {
namespace {

/// The second source is the value.
void store_map_field(Execution& execution, const Instruction& instruction) {
  const ValueType field = instruction.memory.element;
  for (Targets targets(execution, instruction, AccessKind::store, field.bytes); targets.next();)
    targets.store(std::array{&execution[instruction.sources[1]]}, field);
}

/// Each lane moves a word. The second source is the shared address.
void publish_map(Execution& execution, const Instruction& instruction) {
  constexpr ValueType word{TensorMap::bytes / warp_size};
  const auto words_from = [&](Slot start) {
    Values addresses;
    for (int lane = 0; lane < warp_size; ++lane)
      addresses.set(lane, execution[start][lane] + std::uint64_t{word.bytes} * lane);
    return addresses;
  };
  const Values to = words_from(instruction.sources[0]), from = words_from(instruction.sources[1]);
  Register words;
  execution.tell(Journal::WarpBarrier{execution.step()});
  for (Targets targets(execution, from, instruction.as<std::int64_t>(), Space::shared, all_lanes,
                       AccessKind::load, word.bytes, word.bytes);
       targets.next();)
    targets.load(std::array{&words}, word);
  for (Targets targets(execution, to, instruction.memory.offset, Space::global, all_lanes,
                       AccessKind::store, word.bytes, word.bytes);
       targets.next();)
    targets.store(std::array<const Register*, 1>{&words}, word);
  execution.tell(Journal::WarpBarrier{execution.step()});
  execution.tell(&Observer::on_fence, execution.step(), false);
}

Instruction decode_map_publication(Decoder& decoder) {
  if (!decoder.take("global") || !decoder.take("shared::cta") ||
      !decoder.take("tensormap::generic") || !decoder.take("sync") || !decoder.take("aligned"))
    decoder.refuse();
  decoder.take_ordering();
  const Instruction from = decoder.access(nullptr, decoder.operand(1), Space::shared);
  Instruction copy = decoder.access(in_whole_warp<publish_map>, decoder.operand(0), Space::global);
  copy.sources.push_back(from.sources[0]);
  copy.detail = from.memory.offset;
  copy.effects = {.writes_at_address = true, .orders = Distance::blocks};
  return copy;
}

Instruction decode_map_replacement(Decoder& decoder) {
  if (!decoder.take("replace") || !decoder.take("tile") || !decoder.take("b1024")) decoder.refuse();
  Instruction store = decoder.access(store_map_field, decoder.operand(0), decoder.take_space());
  const ptx::Operand& given = decoder.operand(decoder.operand_count() - 1);
  const std::uint64_t axis = decoder.operand_count() > 2 ? decoder.operand(1).value : 0;
  Slot value = decoder.source(given);
  const auto is_field = [&](const char* name, std::size_t offset, std::uint8_t bytes) {
    if (!decoder.take(name)) return false;
    store.memory.offset += static_cast<std::int64_t>(offset + axis * bytes);
    store.memory.element = {bytes, false, bytes == 8};
    return true;
  };
  // This instruction numbers the types in an order of its own.
  constexpr std::array<std::uint8_t, 13> types{0, 1, 2, 3, 4, 5, 6, 7, 10, 8, 9, 11, 12};
  if (is_field("global_dim", offsetof(TensorMap, sizes), 8))
    value = decoder.compute("cvt.u64.u32", {value});
  else if (is_field("rank", offsetof(TensorMap, rank), 1))
    value = decoder.compute("add.u32", {value, decoder.constant(1)});
  else if (given.value < types.size() && is_field("elemtype", offsetof(TensorMap, type), 1))
    value = decoder.constant(types[given.value]);
  else if (given.value < 4 && is_field("swizzle_mode", offsetof(TensorMap, swizzle), 1))
    value = decoder.constant(swizzle_span(given.value));
  else if (!is_field("global_address", offsetof(TensorMap, address), 8) &&
           !is_field("global_stride", offsetof(TensorMap, strides), 8) &&
           !is_field("box_dim", offsetof(TensorMap, box), 2) &&
           !is_field("element_stride", offsetof(TensorMap, steps), 1) &&
           !is_field("fill_mode", offsetof(TensorMap, fills_with_nan), 1))
    decoder.refuse();
  store.sources.push_back(value);
  store.effects.writes_at_address = true;
  return store;
}

}  // namespace

bool decode_tensor_map_edit(Decoder& decoder) {
  if (decoder.opcode().base() != "tensormap") return false;
  decoder.emit(decoder.take("cp_fenceproxy") ? decode_map_publication(decoder)
                                             : decode_map_replacement(decoder));
  return true;
}

}  // namespace kata::sim
