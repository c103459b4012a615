// Every atomic function, in global and in shared memory.
#pragma once

#include "rows.cuh"

/// Six values whose pairs the lanes share out. Integers take the edges of the float of their size.
template <class T>
__device__ T edge(int index) {
  const std::uint64_t halves[] = {0x80000001, 0x3c00bc01, 0x7e057c00,
                                  0x0001fc00, 0x7f808001, 0x7fc1};
  const std::uint64_t singles[] = {1, 0x80800001, 0x3f800001, 0xffc00005, 0x00800000, 0xff800000};
  const std::uint64_t doubles[] = {1,
                                   0x8010000000000001,
                                   0x3ff0000000000001,
                                   0xfff8000000000005,
                                   0x7ff0000000000003,
                                   0xfff0000000000000};
  constexpr bool is_half = sizeof(T) == 2 || !std::is_arithmetic_v<T>;
  T value;
  memcpy(&value, &(is_half ? halves : sizeof(T) == 4 ? singles : doubles)[index], sizeof value);
  return value;
}

/// Each lane works on its own cell, which starts as `a`.
#define ATOMIC(T, ...)                                                  \
  {                                                                     \
    T* const cell = static_cast<T*>(memory) + threadIdx.x;              \
    const T a = edge<T>(threadIdx.x / 6), b = edge<T>(threadIdx.x % 6); \
    *cell = a;                                                          \
    rows.add(#T " " #__VA_ARGS__ " returns", __VA_ARGS__);              \
    rows.add(#T " " #__VA_ARGS__ " leaves", *cell);                     \
    __syncwarp();                                                       \
  }

/// Lanes meet in four cells, with an operation whose order does not matter.
#define CONTENDED(T, ...)                                      \
  {                                                            \
    T* const cell = static_cast<T*>(memory) + threadIdx.x % 4; \
    const T b = static_cast<T>(scramble(threadIdx.x) % 50);    \
    if (threadIdx.x < 4) *cell = static_cast<T>(3);            \
    __syncwarp();                                              \
    __VA_ARGS__;                                               \
    __syncwarp();                                              \
    rows.add(#T " contended " #__VA_ARGS__, *cell);            \
    __syncwarp();                                              \
  }

using ull = unsigned long long;
using ushort = unsigned short;

template <class T>
__device__ void integer_atomics(Rows& rows, void* memory){
    ATOMIC(T, atomicAdd(cell, b)) ATOMIC(T, atomicExch(cell, b)) ATOMIC(T, atomicMin(cell, b))
        ATOMIC(T, atomicMax(cell, b)) ATOMIC(T, atomicAnd(cell, b)) ATOMIC(T, atomicOr(cell, b))
            ATOMIC(T, atomicXor(cell, b)) ATOMIC(T, atomicCAS(cell, b, b + 9))
                CONTENDED(T, atomicAdd(cell, b)) CONTENDED(T, atomicMax(cell, b))}

__device__ inline void all_atomics(Rows& rows, void* memory) {
  integer_atomics<int>(rows, memory);
  integer_atomics<unsigned>(rows, memory);
  integer_atomics<ull>(rows, memory);
  ATOMIC(int, atomicSub(cell, b))
  ATOMIC(int, atomicAdd_block(cell, b))
  ATOMIC(unsigned, atomicInc(cell, b))
  ATOMIC(unsigned, atomicDec(cell, b))
  ATOMIC(long long, atomicMin(cell, b))
  ATOMIC(long long, atomicMax(cell, b))
  ATOMIC(ushort, atomicCAS(cell, b, static_cast<ushort>(b + 9)))
  ATOMIC(float, atomicExch(cell, b))
  ATOMIC(float, atomicAdd(cell, b))
  ATOMIC(double, atomicAdd(cell, b))
  ATOMIC(__half, atomicAdd(cell, b))
  ATOMIC(__half2, atomicAdd(cell, b))
  ATOMIC(__nv_bfloat16, atomicAdd(cell, b))
  ATOMIC(__nv_bfloat162, atomicAdd(cell, b))
  CONTENDED(unsigned, atomicInc(cell, 5 + 0 * b))
  CONTENDED(float, atomicAdd(cell, b))
  CONTENDED(double, atomicAdd(cell, b))
  CONTENDED(__half, atomicAdd(cell, b))
}

__global__ void atomics(Rows rows, void* scratch) {
  __shared__ std::uint64_t cells[32];
  rows.group = "global ";
  all_atomics(rows, scratch);
  rows.group = "shared ";
  all_atomics(rows, cells);
}

inline void print_atomics() { print_rows(atomics); }
