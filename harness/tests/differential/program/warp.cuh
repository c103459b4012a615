// Shuffles, votes, matches, reductions and barriers that reduce.
#pragma once

#include "rows.cuh"

constexpr unsigned full = 0xffffffff;

__global__ void shuffles(Rows rows, void*) {
  const int lane = threadIdx.x;
  const unsigned value = 0x100 + lane;
  const int amounts[] = {0, 1, 5, 16, 31, 35, -1, static_cast<int>(scramble(lane) % 64)};
  for (int width = 32; width >= 1; width /= 2)
    for (const int amount : amounts) {
      ROW(__shfl_sync(full, value, amount, width));
      ROW(__shfl_up_sync(full, value, amount, width));
      ROW(__shfl_down_sync(full, value, amount, width));
      ROW(__shfl_xor_sync(full, value, amount, width));
    }
  ROW(__shfl_xor_sync(full, lane / 3.0, 7));
  ROW(__shfl_up_sync(full, __floats2half2_rn(lane, -lane), 2));
  ROW(lane < 12 ? __shfl_xor_sync(0xfff, value, 3) : __shfl_sync(~0xfffu, value, 20));

#define IN_RANGE(mode, clamp)                                                \
  {                                                                          \
    unsigned got;                                                            \
    asm volatile("{.reg .pred p; shfl.sync." mode ".b32 %0|p, %1, 3, " clamp \
                 ", -1; @p add.u32 %0, %0, 0x1000;}"                         \
                 : "=r"(got)                                                 \
                 : "r"(value));                                              \
    rows.add("shfl." mode " " clamp, got);                                   \
  }
  IN_RANGE("up", "0x1800")
  IN_RANGE("up", "4")
  IN_RANGE("down", "0x101f")
  IN_RANGE("down", "20")
  IN_RANGE("bfly", "13")
  IN_RANGE("idx", "0x1802")
}

__global__ void votes(Rows rows, void*) {
  const int lane = threadIdx.x;
  const unsigned masks[] = {full, 0xffffu << (lane & 16), 0x11111111u << lane % 4};
  const unsigned values[] = {0, 7, scramble(lane) % 3, lane / 16u, scramble(lane)};
  for (const unsigned mask : masks)
    for (const unsigned value : values) {
      int same;
      ROW(__ballot_sync(mask, value));
      ROW(__all_sync(mask, value));
      ROW(__any_sync(mask, value));
      ROW(__uni_sync(mask, value));
      ROW(__match_any_sync(mask, value));
      ROW(__match_any_sync(mask, static_cast<unsigned long long>(value) << 32));
      ROW(__match_all_sync(mask, value, &same));
      ROW(same);
      ROW(__reduce_add_sync(mask, value));
      ROW(__reduce_min_sync(mask, value));
      ROW(__reduce_max_sync(mask, value));
      ROW(__reduce_min_sync(mask, static_cast<int>(value)));
      ROW(__reduce_max_sync(mask, static_cast<int>(value)));
      ROW(__reduce_and_sync(mask, value));
      ROW(__reduce_or_sync(mask, value));
      ROW(__reduce_xor_sync(mask, value));
    }
  for (const unsigned value : values) {
    ROW(__syncthreads_count(value));
    ROW(__syncthreads_and(value));
    ROW(__syncthreads_or(value));
  }
}

inline void print_warp_instructions() {
  print_rows(shuffles);
  print_rows(votes);
}
