// Arithmetic: what find_arithmetic() knows, with masking and definedness around it.
#include "simulator/machine/address_layout.hpp"
#include "simulator/machine/definedness.hpp"
#include "simulator/machine/instructions/families.hpp"

namespace kata::sim {
namespace {

void compute_in_general(Execution& execution, const Instruction& instruction,
                        ArithmeticOperands& operands, LaneMask undefined) {
  std::array<Taint, warp_size> taints;
  for (const int lane : Lanes(undefined))
    taints[lane] = arithmetic_taint(execution, instruction, lane);
  std::array<LaneValues, 2> values;
  for (std::size_t i = 0; i < instruction.results.size(); ++i) operands.results[i] = &values[i];
  instruction.arithmetic.compute(operands);
  for (std::size_t i = 0; i < instruction.results.size(); ++i) {
    Register& result = execution.target(instruction.results[i]);
    execution.write(result, values[i], execution.lanes);
    for (const int lane : Lanes(undefined)) set_taint(result, lane, taints[lane]);
  }
}

template <int Sources>
void compute(Execution& execution, const Instruction& instruction) {
  ArithmeticOperands operands{.lanes = execution.lanes, .mode = instruction.arithmetic.mode};
  LaneMask undefined = 0;
  for (int i = 0; i < Sources; ++i) {
    const Register& source = execution[instruction.sources[i]];
    operands.sources[i] = &source.lanes;
    undefined |= source.undefined;
  }
  undefined &= execution.lanes;
  if (undefined != 0 || !execution.is_alone(execution.lanes) || instruction.results.size() > 1)
    return compute_in_general(execution, instruction, operands, undefined);
  Register& result = execution.target(instruction.results[0]);
  operands.results[0] = &result.lanes;
  result.undefined = 0;
  instruction.arithmetic.compute(operands);
}

/// `variant` is the variable, and `offset` its place in the frame.
void address_local_variable(Execution& execution, const Instruction& instruction) {
  LaneValues address;
  address.fill(layout::local_address(instruction.variant,
                                     execution.frame->first_local + instruction.offset));
  execution.write(instruction.results[0], address);
}

ByteFlow byte_flow_of(const ptx::Opcode& opcode) {
  const std::string& base = opcode.base();
  const auto is_integer = [](const ptx::Type& type) {
    return type.kind != ptx::Type::Kind::floating;
  };
  if (!opcode.modifiers().empty()) return ByteFlow::computed;
  if (base == "cvt" && opcode.types().size() == 2 && is_integer(opcode.types()[0]) &&
      is_integer(opcode.types()[1]))
    return ByteFlow::convert;
  if (base == "selp") return ByteFlow::select;
  if (base == "and") return ByteFlow::mask;
  if (base == "or") return ByteFlow::merge;
  if (base == "shl") return ByteFlow::shift_left;
  if (base == "shr") return ByteFlow::shift_right;
  if (base == "prmt") return ByteFlow::permute;
  if (base == "bfe") return ByteFlow::extract;
  if (base == "bfi") return ByteFlow::insert;
  return ByteFlow::computed;
}

ptx::Type literal_type(const ptx::Opcode& opcode, std::size_t operand) {
  if (opcode.types().empty()) return {};
  const bool is_predicate = operand == 3 && (opcode.base() == "selp" || opcode.base() == "setp" ||
                                             opcode.base() == "set");
  if (is_predicate) return *ptx::find_type("pred");
  return opcode.base() == "slct" && operand < 3 ? opcode.types().front() : opcode.types().back();
}

}  // namespace

Instruction make_compute(const ptx::Opcode& opcode, int results, int sources) {
  static constexpr Handler by_sources[] = {compute<1>, compute<2>, compute<3>, compute<4>,
                                           compute<5>};
  const auto arithmetic = find_arithmetic(opcode, results, sources);
  if (arithmetic) sources += arithmetic->reads_carry;
  if (!arithmetic || sources < 1 || sources > 5 || results + arithmetic->writes_carry > 2)
    throw Unsupported("the instruction `" + opcode.text() + "`");
  return {.execute = by_sources[sources - 1], .arithmetic = *arithmetic};
}

bool decode_compute(Decoder& decoder) {
  const ptx::Opcode& opcode = decoder.opcode();
  if (decoder.operand_count() < 2) return false;
  if (opcode.base() == "add" && decoder.operand_count() == 3) {
    if (const auto variable = decoder.identify_local(decoder.operand(1), decoder.operand(2))) {
      decoder.emit({.execute = address_local_variable,
                    .results = {decoder.result(decoder.operand(0))},
                    .offset = static_cast<std::int64_t>(decoder.operand(2).value),
                    .variant = static_cast<std::uint32_t>(variable)});
      return true;
    }
  }

  const int written = std::max<int>(1, decoder.operand(0).items.size());
  Instruction instruction =
      make_compute(opcode, written, static_cast<int>(decoder.operand_count()) - 1);
  instruction.byte_flow = byte_flow_of(opcode);
  for (std::size_t i = 1; i < decoder.operand_count(); ++i)
    instruction.sources.push_back(decoder.source(decoder.operand(i), literal_type(opcode, i)));
  instruction.results = decoder.results(decoder.operand(0));
  if (instruction.arithmetic.reads_carry) instruction.sources.push_back(decoder.carry());
  if (instruction.arithmetic.writes_carry) instruction.results.push_back(decoder.carry());
  decoder.emit(std::move(instruction));
  return true;
}

}  // namespace kata::sim
