// mov, with its packing forms, and the conversions between address spaces.
#include "simulator/machine/address_layout.hpp"
#include "simulator/machine/definedness.hpp"
#include "simulator/machine/hopper/shared_addresses.hpp"
#include "simulator/machine/instructions/families.hpp"

namespace kata::sim {
namespace {

template <bool IsWide>
void move(Execution& execution, const Instruction& instruction) {
  Register& result = execution.target(instruction.results[0]);
  const Register& source = execution[instruction.sources[0]];
  if ((source.undefined & execution.lanes) != 0) [[unlikely]]
    return copy_register(execution, result, source);
  execution.write(result, source, execution.lanes, IsWide);
}

void undefine(Execution& execution, const Instruction& instruction) {
  Register& variable = execution.target(instruction.results[0]);
  variable.undefined |= execution.lanes;
  variable.described &= ~execution.lanes;
}

/// Writes `bytes` of each source, side by side, or the `index`th such piece of the one source.
void rearrange(Execution& execution, const Instruction& instruction, std::size_t index) {
  const int bytes = instruction.as<ValueType>().bytes;
  const bool is_signed = instruction.as<ValueType>().is_signed;
  LaneValues values{};
  std::array<Taint, warp_size> taints{};
  LaneMask undefined = 0;
  for (std::size_t piece = 0; piece < instruction.sources.size(); ++piece) {
    const Register& source = execution[instruction.sources[piece]];
    for (int lane = 0; lane < warp_size; ++lane)
      values[lane] |= extend(source[lane] >> 8 * bytes * index, bytes, is_signed)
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
  execution.write(result, split(values), execution.lanes);
  for (const int lane : Lanes(undefined)) set_taint(result, lane, taints[lane]);
}

void move_pieces(Execution& execution, const Instruction& instruction) {
  for (std::size_t index = 0; index < instruction.results.size(); ++index)
    rearrange(execution, instruction, index);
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
  const bool takes_remote = instruction.opcode->has("shared::cluster");
  for (const int lane : Lanes(execution.lanes)) {
    const std::uint64_t address = execution[instruction.sources[0]][lane];
    values[lane] = space_of(execution, address) == instruction.as<Space>() &&
                   (takes_remote || !is_remote(execution, address));
  }
  execution.write(instruction.results[0], values);
}

Instruction make_pieces(ValueType piece) {
  return {.execute = move_pieces, .role = Role::rearrange, .detail = piece};
}

/// A shared address has 32 bits, and a generic one has the tag above them.
Instruction convert_shared_address(Decoder& decoder, Slot address, bool to_shared) {
  const auto with = [&](const char* opcode, Slot value, std::uint64_t bits) {
    Instruction instruction = make_compute(ptx::Opcode(opcode), 1, 2);
    instruction.sources = {value, decoder.constant(bits)};
    return instruction;
  };
  if (to_shared) return with("and.b64", address, UINT32_MAX);
  return with("or.b64", decoder.compute("cvt.u64.u32", {address}), layout::shared_base);
}

}  // namespace

Instruction make_move(Slot result, Slot source, bool is_wide) {
  return {.execute = is_wide ? move<true> : move<false>,
          .results = {result},
          .sources = {source},
          .role = Role::move,
          .arithmetic = {.is_wide = is_wide, .at_once = copy_at_once(is_wide)}};
}

Instruction make_move(Slot result, Slot source, const ptx::Type& type, int bits) {
  if (type.bits >= bits) return make_move(result, source, bits > 32);
  Instruction cut = make_pieces(
      {static_cast<std::uint8_t>(type.bytes()), type.kind == ptx::Type::Kind::signed_int});
  cut.results = {result};
  cut.sources = {source};
  return cut;
}

Instruction make_undefine(Slot result) {
  return {.execute = undefine, .results = {result}, .role = Role::undefine};
}

bool decode_move(Decoder& decoder) {
  if (!decoder.opcode().is_any({"mov", "cvta", "isspacep"})) return false;
  const std::string& base = decoder.opcode().base();
  const Space space = base == "mov" ? Space::generic : decoder.take_space();
  const std::vector<Slot> sources =
      decoder.sources(decoder.operand(1), base == "mov" ? decoder.type() : ptx::Type{});
  const std::vector<Slot> results = decoder.results(decoder.operand(0));
  const std::size_t pieces = sources.size() * results.size();
  const bool to_space = base == "cvta" && decoder.take("to");

  Instruction instruction = make_move(results[0], sources[0], decoder.bits_of(results[0]) > 32);
  if (base == "isspacep") {
    instruction = {.execute = test_space, .sources = sources, .detail = space};
  } else if (space == Space::shared) {
    instruction = convert_shared_address(decoder, sources[0], to_space);
  } else if (pieces > 1) {
    const bool is_vector = sources.size() > 1 && results.size() > 1;
    if (is_vector || decoder.type().bytes() % pieces != 0) decoder.refuse();
    instruction = make_pieces({static_cast<std::uint8_t>(decoder.type().bytes() / pieces)});
    instruction.sources = sources;
  }
  instruction.results = results;
  decoder.emit(std::move(instruction));
  return true;
}

}  // namespace kata::sim
