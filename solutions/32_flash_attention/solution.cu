// Lesson 32: each warp takes 16 queries. Their scores come out of one product in the very lanes
// where the next product wants its weights, and so never leave the registers.

#include <cfloat>

#include "exercise.hpp"
#include "fragments.cuh"

constexpr int tile = 64;  // Queries in a block, and keys in a tile.
constexpr int threads = 128, chunk = 8;
constexpr float scale = 0.08838834764f;  // 1 / sqrt(head_size)

__device__ int place(int row, int col) { return row * head_size + (col ^ row % 8 * chunk); }

/// Copies a tile from row `first` of a head, swizzled, with zeros past its end.
__device__ void stage(__nv_bfloat16* staged, const __nv_bfloat16* head, int first, int length) {
#pragma unroll
  for (int pass = 0; pass < tile * head_size; pass += threads * chunk) {
    const int at = pass + threadIdx.x * chunk, row = at / head_size, col = at % head_size;
    uint4 bytes = {};
    if (first + row < length)
      bytes = *reinterpret_cast<const uint4*>(&head[first * head_size + at]);
    *reinterpret_cast<uint4*>(&staged[place(row, col)]) = bytes;
  }
}

/// What this lane passes to ldmatrix for the square of 16 x 16 at [16 i][16 j].
__device__ const __nv_bfloat16* square(const __nv_bfloat16* staged, int i, int j) {
  const int lane = threadIdx.x % 32;
  return &staged[place(16 * i + lane % 16, 16 * j + lane / 16 * chunk)];
}

__global__ void attention_kernel(const __nv_bfloat16* q, const __nv_bfloat16* k,
                                 const __nv_bfloat16* v, __nv_bfloat16* out, int length) {
  __shared__ __align__(128) __nv_bfloat16 keys[tile * head_size], values[tile * head_size];
  const size_t head = size_t{blockIdx.y} * length * head_size;
  const int top = blockIdx.x * tile, warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  const int g = top + 16 * warp + lane / 4, t = lane % 4 * 2;  // Its queries are g and g + 8.

  unsigned queries[head_size / 16][4];
  stage(keys, q + head, top, length);
  __syncthreads();  // The queries have borrowed the keys' place.
  for (int d = 0; d < head_size / 16; ++d) ldmatrix(queries[d], square(keys, warp, d));

  // Of a fragment's four floats, e belongs to query e / 2.
  float mixed[head_size / 8][4] = {}, largest[2] = {-FLT_MAX, -FLT_MAX}, sum[2] = {};
  for (int first = 0; first <= top; first += tile) {
    __syncthreads();  // All are done with the last tiles before these overwrite them.
    stage(keys, k + head, first, length);
    stage(values, v + head, first, length);
    __syncthreads();  // The tiles are full.

    float scores[tile / 8][4] = {};
    for (int d = 0; d < head_size / 16; ++d)
      for (int j = 0; j < tile / 16; ++j) {
        unsigned pairs[4];
        ldmatrix(pairs, square(keys, j, d));
        mma(scores[2 * j], queries[d], pairs[0], pairs[2]);
        mma(scores[2 * j + 1], queries[d], pairs[1], pairs[3]);
      }

    float raised[2] = {largest[0], largest[1]};
    for (int j = 0; j < tile / 8; ++j)
      for (int e = 0; e < 4; ++e) {
        const bool is_seen = first + 8 * j + t + e % 2 <= g + e / 2 * 8;
        scores[j][e] = is_seen ? scale * scores[j][e] : -FLT_MAX;
        raised[e / 2] = fmaxf(raised[e / 2], scores[j][e]);
      }
    for (int i = 0; i < 2; ++i) {
      // Four neighbouring lanes share a query, and must agree on its maximum.
      for (int step : {1, 2}) raised[i] = fmaxf(raised[i], __shfl_xor_sync(~0u, raised[i], step));
      const float shrink = __expf(largest[i] - raised[i]);  // A quicker, rougher expf.
      largest[i] = raised[i];
      sum[i] *= shrink;
      for (auto& fragment : mixed) fragment[2 * i] *= shrink, fragment[2 * i + 1] *= shrink;
    }
    for (auto& fragment : scores)
      for (int e = 0; e < 4; ++e) {
        fragment[e] = __expf(fragment[e] - largest[e / 2]);
        sum[e / 2] += fragment[e];
      }

    for (int j = 0; j < tile / 16; ++j) {
      // Two fragments of sums, side by side, make one fragment of a.
      const float *left = scores[2 * j], *right = scores[2 * j + 1];
      const unsigned weights[] = {pack(left[0], left[1]), pack(left[2], left[3]),
                                  pack(right[0], right[1]), pack(right[2], right[3])};
      for (int d = 0; d < head_size / 16; ++d) {
        unsigned pairs[4];
        ldmatrix<transposed>(pairs, square(values, j, d));
        mma(mixed[2 * d], weights, pairs[0], pairs[1]);
        mma(mixed[2 * d + 1], weights, pairs[2], pairs[3]);
      }
    }
  }

  for (int i = 0; i < 2; ++i) {
    for (int step : {1, 2}) sum[i] += __shfl_xor_sync(~0u, sum[i], step);
    if (g + 8 * i >= length) continue;
    unsigned* row = reinterpret_cast<unsigned*>(&out[head + (g + 8 * i) * head_size + t]);
    const float share = 1 / sum[i];
    for (int d = 0; d < head_size / 8; ++d)
      row[4 * d] = pack(share * mixed[d][2 * i], share * mixed[d][2 * i + 1]);
  }
}

void flash_attention(const __nv_bfloat16* q, const __nv_bfloat16* k, const __nv_bfloat16* v,
                     __nv_bfloat16* out, int heads, int length) {
  attention_kernel<<<dim3((length + tile - 1) / tile, heads), threads>>>(q, k, v, out, length);
}
