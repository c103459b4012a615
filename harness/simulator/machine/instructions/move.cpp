// mov, with its packing forms, and the conversions between address spaces.
#include "simulator/machine/address_layout.hpp"
#include "simulator/machine/definedness.hpp"
#include "simulator/machine/instructions/families.hpp"

namespace kata::sim {
namespace {

void move(Execution& execution, const Instruction& instruction) {
  copy_register(execution, execution.target(instruction.results[0]),
                execution[instruction.sources[0]]);
}

/// Writes `bytes` of each source, side by side, or the `index`th such piece of the one source.
void rearrange(Execution& execution, const Instruction& instruction, std::size_t index) {
  const int bytes = instruction.bytes;
  const bool is_signed = instruction.is_signed;
  LaneValues values{};
  std::array<Taint, warp_size> taints{};
  LaneMask undefined = 0;
  for (std::size_t piece = 0; piece < instruction.sources.size(); ++piece) {
    const Register& source = execution[instruction.sources[piece]];
    for (int lane = 0; lane < warp_size; ++lane)
      values[lane] |= extend(source.lanes[lane] >> 8 * bytes * index, bytes, is_signed)
                      << 8 * bytes * piece;
    for (const int lane : Lanes(source.undefined & execution.lanes)) {
      Taint taint = taint_of(execution, source, lane);
      taint.bytes >>= bytes * index;
      taint = extend(taint, bytes, is_signed);
      if (taint.bytes == 0) continue;
      taints[lane].bytes |= taint.bytes << bytes * piece;
      taints[lane].origin = taint.origin;
      undefined |= lane_bit(lane);
    }
  }
  Register& result = execution.target(instruction.results[index]);
  execution.write(result, values, execution.lanes);
  for (const int lane : Lanes(undefined)) set_taint(result, lane, taints[lane]);
}

void move_pieces(Execution& execution, const Instruction& instruction) {
  for (std::size_t index = 0; index < instruction.results.size(); ++index)
    rearrange(execution, instruction, index);
}

/// Keeps the low 32 bits, and puts `offset` above them.
void convert_shared_address(Execution& execution, const Instruction& instruction) {
  Register& result = execution.target(instruction.results[0]);
  const Register& source = execution[instruction.sources[0]];
  const std::uint64_t window = instruction.offset;
  LaneValues values;
  for (int lane = 0; lane < warp_size; ++lane)
    values[lane] = (source.lanes[lane] & UINT32_MAX) | window;
  if ((source.undefined & execution.lanes) == 0)
    return execution.write(result, values, execution.lanes);
  copy_register(execution, result, source);
  for (const int lane : Lanes(execution.lanes)) result.lanes[lane] = values[lane];
}

Space space_of(Execution& execution, std::uint64_t address) {
  const std::uint64_t tag = layout::tag_of(address);
  if (tag == layout::shared_tag) return Space::shared;
  if (tag == layout::local_tag) return Space::local;
  if (tag == layout::param_tag) return Space::param;
  const Region* region = execution.machine.memory.find(address);
  return region ? region->space : Space::global;
}

void test_space(Execution& execution, const Instruction& instruction) {
  LaneValues values{};
  for (const int lane : Lanes(execution.lanes))
    values[lane] =
        space_of(execution, execution[instruction.sources[0]].lanes[lane]) == instruction.space;
  execution.write(instruction.results[0], values);
}

}  // namespace

Instruction make_move(Slot result, Slot source, const ptx::Type& type) {
  const bool is_signed = type.kind == ptx::Type::Kind::signed_int;
  const bool is_plain = type.bits == 64 || (type.bits == 32 && !is_signed);
  return {.execute = is_plain ? move : move_pieces,
          .results = {result},
          .sources = {source},
          .bytes = static_cast<std::uint8_t>(type.bytes()),
          .is_signed = is_signed};
}

bool decode_move(Decoder& decoder) {
  const std::string& base = decoder.opcode().base();
  if (base != "mov" && base != "cvta" && base != "isspacep") return false;
  Instruction instruction{.execute = move, .space = decoder.space()};
  instruction.sources =
      decoder.sources(decoder.operand(1), base == "mov" ? decoder.type() : ptx::Type{});
  instruction.results = decoder.results(decoder.operand(0));
  const std::size_t pieces = instruction.sources.size() * instruction.results.size();
  if (base == "isspacep") {
    instruction.execute = test_space;
  } else if (base == "cvta" && instruction.space == Space::shared) {
    instruction.execute = convert_shared_address;
    instruction.offset = decoder.opcode().has("to") ? 0 : layout::shared_base;
  } else if (pieces > 1) {
    const bool is_vector = instruction.sources.size() > 1 && instruction.results.size() > 1;
    if (is_vector || decoder.type().bytes() % pieces != 0) decoder.refuse();
    instruction.execute = move_pieces;
    instruction.bytes = decoder.type().bytes() / pieces;
  }
  decoder.emit(std::move(instruction));
  return true;
}

}  // namespace kata::sim
