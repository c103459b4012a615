#include "simulator/observers/instruction_work.hpp"
#include "simulator/machine/hopper/events.hpp"

#include <cstdio>

namespace kata::sim {
namespace {

using ptx::Opcode;

bool is_transcendental(const Opcode& opcode) {
  return opcode.is_any({"div", "rcp", "sqrt", "rsqrt", "ex2", "lg2", "sin", "cos", "tanh"});
}

/// A matrix instruction names its shape, as in `m16n16k16`.
std::uint64_t matrix_flops_per_warp(const Opcode& opcode) {
  if (opcode.base() != "mma" && !opcode.has("mma") && !opcode.has("mma_async")) return 0;
  const std::uint64_t warps = opcode.base() == "wgmma" ? warpgroup_warps : 1;
  for (const std::string& modifier : opcode.modifiers()) {
    unsigned m = 0, n = 0, k = 0;
    if (std::sscanf(modifier.c_str(), "m%un%uk%u", &m, &n, &k) == 3)
      return 2ULL * m * n * k / warps;
  }
  return 0;
}

std::uint64_t bytes_per_thread(const Opcode& opcode) {
  const int elements = opcode.has("v4") ? 4 : opcode.has("v2") ? 2 : 1;
  return opcode.types().empty() ? 0 : elements * opcode.types().front().bytes();
}

/// The machine instructions that ptxas makes of it, as a rule.
std::uint64_t issue_slots(const Opcode& opcode) {
  constexpr int division_sequence = 8, integer_division_sequence = 20;
  // These become operands of the instructions that use them.
  if (opcode.is_any({"mov", "cvta"}) || opcode.has("param")) return 0;
  if (is_floating(opcode)) {
    if (opcode.is_any({"neg", "abs"})) return 0;
    return is_transcendental(opcode) && !opcode.has("approx") ? division_sequence : 1;
  }
  return opcode.is_any({"div", "rem"}) ? integer_division_sequence : 1;
}

}  // namespace

bool is_floating(const Opcode& opcode) {
  return !opcode.types().empty() && opcode.types().front().kind == ptx::Type::Kind::floating;
}

std::uint64_t flops_per_thread(const Opcode& opcode) {
  if (!is_floating(opcode)) return 0;
  const std::uint64_t packed = opcode.types().front().name.ends_with("x2") ? 2 : 1;
  if (opcode.is_any({"fma", "mad"})) return 2 * packed;
  const bool adds_atomically = opcode.is_any({"atom", "red"}) && opcode.has("add");
  if (opcode.is_any({"add", "sub", "mul"}) || is_transcendental(opcode) || adds_atomically)
    return packed;
  return 0;
}

Counts instruction_work(const Opcode& opcode, std::uint64_t warps, std::uint64_t threads) {
  Counts counts;
  counts.warp_instructions = warps;
  counts.thread_instructions = threads;
  counts.issued_instructions = warps * issue_slots(opcode);
  counts.tensor_flops = threads / warp_size * matrix_flops_per_warp(opcode);
  if (opcode.base() == "wgmma") counts.warpgroup_flops = counts.tensor_flops;
  counts.flops = threads * flops_per_thread(opcode) + counts.tensor_flops;

  if (opcode.is_any({"bar", "barrier"}) && !opcode.has("warp")) counts.barriers = warps;
  if (opcode.base() == "shfl") counts.shuffles = warps;
  if (opcode.is_any({"ld", "st"}) && opcode.has("local"))
    counts.local_bytes = threads * bytes_per_thread(opcode);
  if (opcode.base() == "ld") counts.local_load_bytes = counts.local_bytes;
  if (!opcode.is_any({"bra", "brx"})) {
    counts.warp_operations = warps;
    counts.thread_operations = threads;
  }

  if (is_floating(opcode) && is_transcendental(opcode)) counts.special_instructions = warps;
  if (flops_per_thread(opcode) > 0) {
    const bool is_double = opcode.types().front().bits == 64;
    (is_double ? counts.fp64_instructions : counts.fp32_instructions) = counts.issued_instructions;
  }
  return counts;
}

}  // namespace kata::sim
