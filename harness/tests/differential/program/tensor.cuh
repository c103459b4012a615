// WMMA, mma.sync, ldmatrix and movmatrix. Inputs are small whole numbers, so every sum is exact.
#pragma once

#include <mma.h>

#include "rows.cuh"

namespace wmma = nvcuda::wmma;

template <class T, class Value>
__device__ T* fill(void* memory, int count, Value value) {
  T* const elements = static_cast<T*>(memory);
  __syncwarp();
  for (int i = threadIdx.x; i < count; i += 32) elements[i] = static_cast<T>(value(i));
  __syncwarp();
  return elements;
}

__device__ inline int small_number(int seed) { return static_cast<int>(scramble(seed) % 9) - 4; }

template <class Fragment>
__device__ void add_fragment(Rows& rows, const char* name, const Fragment& fragment) {
  for (const auto element : fragment.x) rows.add(name, element);
}

/// Shows which elements each lane holds, then the product. `Stored` is `Input` as memory holds it.
template <int m, int n, int k, class Input, class Stored, class Sum, class LayoutA, class LayoutB>
__device__ void wmma_product(Rows& rows, void* memory, wmma::layout_t layout_c) {
  constexpr bool a_by_rows = std::is_same_v<LayoutA, wmma::row_major>;
  constexpr bool b_by_rows = std::is_same_v<LayoutB, wmma::row_major>;
  wmma::fragment<wmma::matrix_a, m, n, k, Input, LayoutA> a;
  wmma::fragment<wmma::matrix_b, m, n, k, Input, LayoutB> b;
  wmma::fragment<wmma::accumulator, m, n, k, Sum> c;
  constexpr int stride = 48, size = 32 * stride;

  const auto place = [](bool by_rows, int columns) {
    return [=](int i) {
      return (by_rows ? i / stride * columns + i % stride : i % stride * columns + i / stride) %
             256;
    };
  };
  wmma::load_matrix_sync(a, fill<Stored>(memory, size, place(a_by_rows, k)), stride);
  wmma::load_matrix_sync(b, fill<Stored>(memory, size, place(b_by_rows, n)), stride);
  const auto place_c = place(layout_c == wmma::mem_row_major, n);
  wmma::load_matrix_sync(c, fill<Sum>(memory, size, place_c), stride, layout_c);
  add_fragment(rows, "a", a), add_fragment(rows, "b", b), add_fragment(rows, "c", c);

  const Stored* const inputs = fill<Stored>(memory, size + stride * 2, small_number);
  wmma::load_matrix_sync(a, inputs, stride);
  wmma::load_matrix_sync(b, inputs + stride * 2, stride);
  wmma::mma_sync(c, a, b, c);
  Sum* const out = fill<Sum>(memory, m * n, [](int) { return 0; });
  wmma::store_matrix_sync(out, c, layout_c == wmma::mem_row_major ? n : m, layout_c);
  __syncwarp();
  for (int i = threadIdx.x; i < m * n; i += 32) rows.add("stored", out[i]);
}

#define WMMA(m, n, k, Input, Stored, Sum)                                                       \
  rows.group = "m" #m "n" #n "k" #k " " #Input " " #Sum " row col ";                            \
  wmma_product<m, n, k, Input, Stored, Sum, row_major, col_major>(rows, global, mem_row_major); \
  rows.group = "m" #m "n" #n "k" #k " " #Input " " #Sum " col row ";                            \
  wmma_product<m, n, k, Input, Stored, Sum, col_major, row_major>(rows, shared, mem_col_major);

__global__ void wmma_products(Rows rows, void* global) {
  using namespace wmma;
  using precision::tf32;
  using s8 = signed char;
  using u8 = unsigned char;
  __shared__ __align__(32) double shared[34 * 48];
  WMMA(16, 16, 16, half, half, float)
  WMMA(32, 8, 16, half, half, float)
  WMMA(8, 32, 16, half, half, float)
  WMMA(16, 16, 16, half, half, half)
  WMMA(32, 8, 16, half, half, half)
  WMMA(8, 32, 16, half, half, half)
  WMMA(16, 16, 16, nv_bfloat16, nv_bfloat16, float)
  WMMA(32, 8, 16, nv_bfloat16, nv_bfloat16, float)
  WMMA(8, 32, 16, nv_bfloat16, nv_bfloat16, float)
  WMMA(16, 16, 16, s8, s8, int)
  WMMA(32, 8, 16, u8, u8, int)
  WMMA(8, 32, 16, s8, s8, int)
  WMMA(16, 16, 8, tf32, float, float)
  WMMA(8, 8, 4, double, double, double)
}

/// A register full of small numbers.
template <class T>
__device__ unsigned operand(int seed) {
  T elements[4 / sizeof(T)];
  for (T& element : elements) element = static_cast<T>(small_number(seed++ * 32 + threadIdx.x));
  unsigned bits;
  memcpy(&bits, elements, sizeof bits);
  return bits;
}

#define D2 "{%0,%1}"
#define D4 "{%0,%1,%2,%3}"
#define A1 "{%4}"
#define A2 "{%4,%5}"
#define A4 "{%4,%5,%6,%7}"
#define B1 "{%8}"
#define B2 "{%8,%9}"
#define MMA(form, Input, Sum, D, A, B)                                                         \
  {                                                                                            \
    unsigned d[] = {operand<Sum>(0), operand<Sum>(4), operand<Sum>(8), operand<Sum>(12)};      \
    asm volatile("mma.sync.aligned." form " " D ", " A ", " B ", " D ";"                       \
                 : "+r"(d[0]), "+r"(d[1]), "+r"(d[2]), "+r"(d[3])                              \
                 : "r"(operand<Input>(16)), "r"(operand<Input>(20)), "r"(operand<Input>(24)),  \
                   "r"(operand<Input>(28)), "r"(operand<Input>(32)), "r"(operand<Input>(36))); \
    for (const unsigned result : d) rows.add(form, result);                                    \
  }

__global__ void mma_products(Rows rows, void*) {
  using s8 = signed char;
  MMA("m16n8k8.row.col.f32.f16.f16.f32", half, float, D4, A2, B1)
  MMA("m16n8k8.row.col.f16.f16.f16.f16", half, half, D2, A2, B1)
  MMA("m16n8k16.row.col.f32.f16.f16.f32", half, float, D4, A4, B2)
  MMA("m16n8k16.row.col.f16.f16.f16.f16", half, half, D2, A4, B2)
  MMA("m16n8k8.row.col.f32.bf16.bf16.f32", nv_bfloat16, float, D4, A2, B1)
  MMA("m16n8k16.row.col.f32.bf16.bf16.f32", nv_bfloat16, float, D4, A4, B2)
  MMA("m16n8k4.row.col.f32.tf32.tf32.f32", float, float, D4, A2, B1)
  MMA("m16n8k8.row.col.f32.tf32.tf32.f32", float, float, D4, A4, B2)
  MMA("m8n8k16.row.col.s32.s8.u8.s32", s8, int, D2, A1, B1)
  MMA("m16n8k16.row.col.s32.u8.s8.s32", s8, int, D4, A2, B1)
  MMA("m16n8k32.row.col.satfinite.s32.s8.s8.s32", s8, int, D4, A4, B2)
  MMA("m8n8k32.row.col.s32.s4.u4.s32", s8, int, D2, A1, B1)
  MMA("m16n8k32.row.col.s32.u4.s4.s32", s8, int, D4, A2, B1)
  MMA("m16n8k64.row.col.s32.s4.s4.s32", s8, int, D4, A4, B2)
  MMA("m8n8k128.row.col.s32.b1.b1.s32.xor.popc", s8, int, D2, A1, B1)
  MMA("m16n8k256.row.col.s32.b1.b1.s32.and.popc", s8, int, D4, A4, B2)

  double d0 = small_number(threadIdx.x), d1 = 0.5;
  asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
               : "+d"(d0), "+d"(d1)
               : "d"(1.0 / (threadIdx.x + 3)), "d"(1.0 / (scramble(threadIdx.x) % 99 + 1)));
  rows.add("m8n8k4.f64", d0), rows.add("m8n8k4.f64", d1);

  // The unit ignores the low 13 bits of a tf32 operand.
  float d[4] = {};
  const unsigned rough = __float_as_uint(1.0f + 1.0f / (threadIdx.x + 3));
  const unsigned identity = __float_as_uint(threadIdx.x / 4 == threadIdx.x % 4 ? 1.0f : 0.0f);
  asm volatile("mma.sync.aligned.m16n8k4.row.col.f32.tf32.tf32.f32 " D4 ", {%4,%4}, {%5}, " D4 ";"
               : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
               : "r"(rough), "r"(identity));
  rows.add("tf32 truncation", d[0]);
}

#define LDMATRIX(form, D)                                                      \
  {                                                                            \
    unsigned d[4] = {};                                                        \
    asm volatile("ldmatrix.sync.aligned.m8n8." form ".shared.b16 " D ", [%4];" \
                 : "+r"(d[0]), "+r"(d[1]), "+r"(d[2]), "+r"(d[3])              \
                 : "r"(row));                                                  \
    for (const unsigned result : d) rows.add("ldmatrix " form, result);        \
  }

__global__ void matrix_moves(Rows rows, void*) {
  __shared__ __align__(16) unsigned short tile[32 * 8];
  fill<unsigned short>(tile, 32 * 8, [](int i) { return i; });
  const unsigned row = __cvta_generic_to_shared(tile + (threadIdx.x * 5 + 3) % 32 * 8);
  LDMATRIX("x1", "{%0}")
  LDMATRIX("x2", D2)
  LDMATRIX("x4", D4)
  LDMATRIX("x1.trans", "{%0}")
  LDMATRIX("x4.trans", D4)

  unsigned moved = scramble(threadIdx.x);
  asm volatile("movmatrix.sync.aligned.m8n8.trans.b16 %0, %0;" : "+r"(moved));
  rows.add("movmatrix", moved);
}

inline void print_tensor_instructions() {
  print_rows(wmma_products);
  print_rows(mma_products);
  print_rows(matrix_moves);
}
