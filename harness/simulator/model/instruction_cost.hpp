/// @file
/// What the machine code that ptxas makes of one PTX instruction asks of a multiprocessor.
#pragma once

#include <cstdint>

#include "simulator/ptx/opcode.hpp"

namespace kata::sim {

/// Machine instructions for one warp: all of them, and those that go to each unit.
struct UnitUse {
  double issued = 0;
  double fp32 = 0, fp64 = 0, special = 0;
  double logic = 0, multiply = 0;  ///< The two integer units. Additions go to whichever is free.
  double tensor = 0;               ///< In flops of `wgmma` on 16-bit types that would take as long.
  double warp_tensor = 0;          ///< The part of that which is not from `wgmma`.
  double passes = 0;               ///< Through shared memory and L1.

  UnitUse& operator+=(const UnitUse& other) {
    issued += other.issued;
    fp32 += other.fp32;
    fp64 += other.fp64;
    special += other.special;
    logic += other.logic;
    multiply += other.multiply;
    tensor += other.tensor;
    warp_tensor += other.warp_tensor;
    passes += other.passes;
    return *this;
  }
};

struct InstructionCost {
  UnitUse use;
  double latency = 0;     ///< Clocks until its result is there, unless memory decides that.
  bool branches = false;  ///< It may call a slow path, so nothing is moved past it.
};

InstructionCost instruction_cost(const ptx::Opcode& opcode);

bool is_floating(const ptx::Opcode& opcode);
bool is_transcendental(const ptx::Opcode& opcode);
/// Whether an atomic, if it is in shared memory, becomes a loop of compare-and-swap.
bool is_swap_loop(const ptx::Opcode& opcode);
/// Of a WMMA load or store: the chunks of 16 bytes that one machine instruction moves. Else zero.
std::uint32_t chunks_per_request(const ptx::Opcode& opcode);
/// Zero unless it is a matrix instruction.
std::uint64_t matrix_flops_per_warp(const ptx::Opcode& opcode);
/// The tensor cores' rate on its types, over their rate on 16-bit ones.
double matrix_speed(const ptx::Opcode& opcode);

}  // namespace kata::sim
