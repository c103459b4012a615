#include "simulator/model/instruction_cost.hpp"

#include <algorithm>
#include <cstdio>

#include "simulator/machine/hopper/events.hpp"
#include "simulator/model/measured.hpp"

namespace kata::sim {
namespace {

using measured::arithmetic_latency;
using measured::integer_latency;
using measured::special_latency;
using ptx::Opcode;

struct MatrixShape {
  unsigned m = 0, n = 0, k = 0;
};

/// A matrix instruction names its shape, as in `m16n16k16`.
MatrixShape shape_of(const Opcode& opcode) {
  MatrixShape shape;
  for (const std::string& modifier : opcode.modifiers())
    if (std::sscanf(modifier.c_str(), "m%un%uk%u", &shape.m, &shape.n, &shape.k) == 3) return shape;
  return {};
}

int widest_bits(const Opcode& opcode) {
  int bits = 0;
  for (const ptx::Type& type : opcode.types()) bits = std::max(bits, type.bits);
  return bits;
}

InstructionCost product_cost(const Opcode& opcode) {
  constexpr double flops_per_mma = 2 * 16 * 8 * 16, operand_row_bytes = 32, pass_bytes = 128;
  const double flops = double(matrix_flops_per_warp(opcode)) / matrix_speed(opcode);
  if (const double load = flops / measured::mma_share; opcode.base() != "wgmma")
    return {{.issued = std::max(1.0, flops / flops_per_mma), .tensor = load, .warp_tensor = load},
            measured::mma_latency};
  const MatrixShape shape = shape_of(opcode);
  const double passes = (shape.m + shape.n) * operand_row_bytes / pass_bytes / warpgroup_warps;
  return {{.issued = 1, .tensor = flops / measured::wgmma_share, .passes = passes}};
}

/// Only in shared memory is there one instruction for it. Elsewhere each register has a load, and
/// an exchange between lanes too if 16-bit elements must be transposed.
InstructionCost fragment_load_cost(const Opcode& opcode) {
  const bool is_a = opcode.has("a");
  if (opcode.has("shared") || widest_bits(opcode) != 16 || (!is_a && !opcode.has("b")))
    return {{.issued = 1}, measured::shared_latency};
  constexpr double elements_per_register = 2 * warp_size;
  const MatrixShape shape = shape_of(opcode);
  const double registers = (is_a ? shape.m : shape.n) * shape.k / elements_per_register;
  if (opcode.has("row") == is_a) return {{.issued = registers}, measured::l1_latency};
  return {{.issued = 2 * registers, .passes = registers},
          measured::l1_latency + measured::shuffle_latency};
}

/// Exact results take a first guess from the special-function unit, and refine it.
InstructionCost transcendental_cost(const Opcode& opcode) {
  const bool divides = opcode.base() == "div",
             is_exact = !opcode.has("approx") && !opcode.has("full");
  if (widest_bits(opcode) == 64) {
    if (opcode.has("ftz")) return {{.issued = 2, .special = 1}, special_latency};
    return {{.issued = 22, .fp64 = 8, .special = 1}, 110, true};
  }
  if (is_exact)
    return {{.issued = divides ? 10.0 : 9.0, .fp32 = 5, .special = divides ? 2.0 : 1.0}, 55, true};
  // Without `ftz`, a tiny operand is scaled up and its result down.
  const double around = opcode.is_any({"sin", "cos"}) + divides +
                        (opcode.has("ftz") || opcode.is_any({"sin", "cos", "tanh"}) ? 0 : 3);
  return {{.issued = 1 + around, .fp32 = around, .special = 1},
          special_latency + around * arithmetic_latency};
}

InstructionCost conversion_cost(const Opcode& opcode) {
  const ptx::Type &to = opcode.types().front(), &from = opcode.types().back();
  const bool to_float = to.kind == ptx::Type::Kind::floating,
             from_float = from.kind == ptx::Type::Kind::floating;
  if (!to_float && !from_float) {
    const bool is_free = to.bits <= from.bits || from.kind != ptx::Type::Kind::signed_int;
    return is_free ? InstructionCost{} : InstructionCost{{.issued = 1}, arithmetic_latency};
  }
  if (widest_bits(opcode) == 64) return {{.issued = 1, .special = 1}, special_latency};
  if (to.name == from.name && opcode.has("sat")) return {};
  const bool rounds_to_whole = !to_float || to.name == from.name;
  if (rounds_to_whole || (!from_float && from.bits < 32))
    return {{.issued = 1, .special = 1}, special_latency};
  return {{.issued = 1, .logic = 1}, arithmetic_latency};
}

InstructionCost floating_cost(const Opcode& opcode) {
  if (opcode.is_any({"neg", "abs"})) return {};  // They become part of what uses them.
  if (is_transcendental(opcode)) return transcendental_cost(opcode);
  const bool is_double = widest_bits(opcode) == 64;
  if (opcode.base() == "selp" ||
      (!is_double && !opcode.is_any({"add", "sub", "mul", "fma", "mad"})))
    return {{.issued = 1.0 + is_double, .logic = 1.0 + is_double}, arithmetic_latency};
  if (is_double) return {{.issued = 1, .fp64 = 1}, measured::fp64_latency};
  const bool is_half = opcode.types().front().name.find("f16") != std::string_view::npos;
  return {{.issued = 1, .fp32 = 1}, is_half ? measured::fp16_latency : arithmetic_latency};
}

InstructionCost integer_cost(const Opcode& opcode) {
  const double words = widest_bits(opcode) == 64 ? 2 : 1;
  if (widest_bits(opcode) <= 1) return {};  // Logic on predicates joins the comparisons.
  if (opcode.is_any({"div", "rem"}) && words == 2)
    return {{.issued = 100, .logic = 35, .multiply = 62}, 308, true};
  if (opcode.is_any({"div", "rem"}))
    return {{.issued = 18, .special = 3, .logic = 7, .multiply = 7}, 125};
  if (opcode.is_any({"popc", "clz", "brev", "bfind"}))
    return {{.issued = words, .special = words}, special_latency};
  if (opcode.is_any({"mul", "mad", "mul24", "mad24", "dp4a", "dp2a"})) {
    const double parts = words * words, halves = opcode.has("hi") || opcode.has("wide") ? 2 : 1;
    return {{.issued = parts, .multiply = parts * halves}, words * integer_latency};
  }
  if (opcode.is_any({"add", "sub", "neg", "shl", "addc", "subc"}))
    return {{.issued = words}, words * integer_latency};
  return {{.issued = words, .logic = words}, integer_latency};
}

}  // namespace

bool is_floating(const Opcode& opcode) {
  return !opcode.types().empty() && opcode.types().front().kind == ptx::Type::Kind::floating;
}

bool is_transcendental(const Opcode& opcode) {
  return opcode.is_any({"div", "rcp", "sqrt", "rsqrt", "ex2", "lg2", "sin", "cos", "tanh"});
}

std::uint64_t matrix_flops_per_warp(const Opcode& opcode) {
  if (opcode.base() != "mma" && !opcode.has("mma") && !opcode.has("mma_async")) return 0;
  const MatrixShape shape = shape_of(opcode);
  return 2ULL * shape.m * shape.n * shape.k / (opcode.base() == "wgmma" ? warpgroup_warps : 1);
}

double matrix_speed(const Opcode& opcode) {
  const auto names = [&](std::string_view type) {
    return opcode.text().find(type) != std::string::npos;
  };
  if (names(".f64")) return 1.0 / 16;
  if (names(".tf32")) return 0.5;
  return names(".s32") || names(".e4m3") || names(".e5m2") ? 2 : 1;
}

std::uint32_t chunks_per_request(const Opcode& opcode) {
  if (opcode.base() != "wmma") return 0;
  const bool is_sum = opcode.has("c") || opcode.has("d");
  return widest_bits(opcode) >= (is_sum ? 32 : 64) ? 16 : 8;
}

bool is_swap_loop(const Opcode& opcode) {
  return opcode.is_any({"atom", "red"}) && opcode.has("add") &&
         (is_floating(opcode) || widest_bits(opcode) == 64);
}

InstructionCost instruction_cost(const Opcode& opcode) {
  if (opcode.is_any({"mov", "cvta"})) return {};
  if (matrix_flops_per_warp(opcode) > 0) return product_cost(opcode);
  if (opcode.base() == "wmma" && opcode.has("load")) return fragment_load_cost(opcode);
  if (opcode.is_any({"shfl", "movmatrix"}))
    return {{.issued = 1, .passes = 1}, measured::shuffle_latency};
  if (opcode.base() == "vote") return {{.issued = 1, .logic = 1}, 3 * arithmetic_latency};
  if (opcode.is_any({"redux", "match"})) return {{.issued = 1, .special = 1}, 43};
  if (opcode.has("shared") && is_swap_loop(opcode))
    return {{.issued = 5}, 3 * measured::shared_latency, true};
  if (opcode.is_any(
          {"ld", "ldu", "st", "atom", "red", "ldmatrix", "stmatrix", "wmma", "cp", "tex"}))
    return {{.issued = 1}, opcode.has("param") ? 0 : measured::shared_latency};
  if (opcode.base() == "cvt") return conversion_cost(opcode);
  if (opcode.types().empty() || opcode.base() == "mbarrier") return {{.issued = 1}};
  return is_floating(opcode) ? floating_cost(opcode) : integer_cost(opcode);
}

}  // namespace kata::sim
