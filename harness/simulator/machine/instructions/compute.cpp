// Arithmetic: what find_arithmetic() knows, with masking and definedness around it.
#include "simulator/machine/definedness.hpp"
#include "simulator/machine/instructions/families.hpp"

namespace kata::sim {
namespace {

void compute(Execution& execution, const Instruction& instruction) {
  const Arithmetic& arithmetic = instruction.arithmetic;
  ArithmeticOperands operands{.lanes = execution.lanes, .mode = arithmetic.mode};
  LaneMask undefined = 0;
  for (std::size_t i = 0; i < instruction.sources.size(); ++i) {
    operands.sources[i] = &execution[instruction.sources[i]];
    undefined |= execution[instruction.sources[i]].undefined & execution.lanes;
  }
  std::optional<std::array<Taint, warp_size>> taints;
  if (undefined != 0) taints.emplace();
  for (const int lane : Lanes(undefined))
    (*taints)[lane] = arithmetic_taint(execution, instruction, lane);
  for (std::size_t i = 0; i < instruction.results.size(); ++i)
    operands.results[i] = &execution.scratch[i];
  arithmetic.compute(operands);
  for (std::size_t i = 0; i < instruction.results.size(); ++i) {
    Register& result = execution.target(instruction.results[i]);
    execution.write(result, execution.scratch[i], execution.lanes, arithmetic.is_wide);
    for (const int lane : Lanes(undefined)) set_taint(result, lane, (*taints)[lane]);
  }
}

Idiom idiom_of(const ptx::Opcode& opcode) {
  const std::string& text = opcode.text();
  if (text == "add.s64" || text == "add.u64") return Idiom::add_wide;
  if (text == "shl.b64") return Idiom::shift_wide;
  if (text == "mul.lo.s64" || text == "mul.lo.u64") return Idiom::multiply_wide;
  if (text == "cvt.s64.s32") return Idiom::widen_signed;
  if (text == "cvt.u64.u32") return Idiom::widen_unsigned;
  if (text == "div.s32" || text == "div.u32") return Idiom::divide_word;
  if (text == "rem.s32" || text == "rem.u32") return Idiom::remainder_word;
  return text == "not.pred" ? Idiom::negate : Idiom::none;
}

ByteFlow byte_flow_of(const ptx::Opcode& opcode) {
  const std::string& base = opcode.base();
  const auto is_integer = [](const ptx::Type& type) {
    return type.kind != ptx::Type::Kind::floating;
  };
  const auto is_pair = [](const ptx::Type& type) { return type.name.ends_with("16x2"); };
  if (const auto& types = opcode.types(); !types.empty() && base != "setp") {
    if (base != "cvt" && is_pair(types.back())) return ByteFlow::halves;
    if (is_pair(types.front()) && types.back().name == "f32") return ByteFlow::pair_up;
  }
  if (base == "shf") return opcode.has("l") ? ByteFlow::funnel_left : ByteFlow::funnel_right;
  if (!opcode.modifiers().empty()) return ByteFlow::computed;
  if (opcode.is_any({"add", "sub"}) && is_integer(opcode.types()[0])) return ByteFlow::carries;
  if (opcode.is_any({"xor", "not"})) return ByteFlow::exclusive_or;
  if (base == "lop3") return ByteFlow::look_up;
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

Instruction make_compute(const Arithmetic& arithmetic, const Computation& computation) {
  return {
      .execute = compute, .role = Role::compute, .arithmetic = arithmetic, .detail = computation};
}

Instruction make_compute(const ptx::Opcode& opcode, int results, int sources) {
  const auto arithmetic = find_arithmetic(opcode, results, sources);
  if (arithmetic) {
    sources += arithmetic->reads_carry;
    results += arithmetic->writes_carry;
  }
  if (!arithmetic || sources < 1 || sources > 5 || results > 2)
    throw Unsupported("the instruction `" + opcode.text() + "`");
  Computation computation{byte_flow_of(opcode), idiom_of(opcode)};
  if (!opcode.types().empty()) {
    computation.type = opcode.types().back();
    computation.result_bytes = opcode.types().front().bytes();
  }
  return make_compute(*arithmetic, computation);
}

bool decode_compute(Decoder& decoder) {
  const ptx::Opcode& opcode = decoder.opcode();
  if (decoder.operand_count() < 2) return false;
  if (idiom_of(opcode) == Idiom::add_wide && decoder.operand_count() == 3) {
    if (const auto place = decoder.identify_local(decoder.operand(1), decoder.operand(2))) {
      Instruction address = make_local_address(*place);
      address.results = {decoder.result(decoder.operand(0))};
      decoder.emit(std::move(address));
      return true;
    }
  }
  const int written = std::max<int>(1, decoder.operand(0).items.size());
  Instruction instruction =
      make_compute(opcode, written, static_cast<int>(decoder.operand_count()) - 1);
  decoder.take_all();  // find_arithmetic() has checked them.
  for (std::size_t i = 1; i < decoder.operand_count(); ++i)
    instruction.sources.push_back(decoder.source(decoder.operand(i), literal_type(opcode, i)));
  instruction.results = decoder.results(decoder.operand(0));
  if (instruction.arithmetic.reads_carry) instruction.sources.push_back(decoder.carry());
  if (instruction.arithmetic.writes_carry) instruction.results.push_back(decoder.carry());
  // A conversion extends its result to fill a wider register.
  const Slot result = instruction.results[0];
  if (opcode.base() == "cvt" && !instruction.arithmetic.is_wide && decoder.bits_of(result) > 32) {
    const Slot narrow = decoder.emit_helper(std::move(instruction));
    instruction = make_move(result, narrow, opcode.types().front(), 64);
  }
  decoder.emit(std::move(instruction));
  return true;
}

}  // namespace kata::sim
