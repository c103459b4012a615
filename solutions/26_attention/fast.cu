// Lesson 26, tuned: both products are register-tiled, as in lesson 15, and each tile is fetched
// while the other is in use, as in lesson 16.

#include <cuda_pipeline.h>

#include <cfloat>

#include "exercise.hpp"

constexpr int threads = 128;
constexpr int block_queries = 128, tile_keys = 64;
// A warp is 4 x 8 lanes, and has 32 queries. A lane has 8 of them, 4 apart; of each it has 8
// scores, 8 apart, and two quads of the output.
constexpr int patch = 8, lanes_down = 4, lanes_across = 8;
constexpr int quads = head_size / 4;
constexpr int half_keys = tile_keys / 2;

/// The spare quads put rows that are read together in different banks.
struct Tiles {
  float4 q[block_queries][quads + 1], k[tile_keys][quads + 1], v[tile_keys][quads];
  float4 weights[block_queries][half_keys / 4 + 2];  // A warp uses only its own rows.
};

/// Starts to copy rows of a head, from `first` on. The last row stands in for those past the end.
template <int rows, int stride>
__device__ void fetch(float4 (&tile)[rows][stride], const float* head, int first, int length) {
  const int quad = threadIdx.x % quads;
#pragma unroll
  for (int step = 0; step < rows; step += threads / quads) {
    const int row = step + threadIdx.x / quads;
    const float* from = head + min(first + row, length - 1) * head_size + 4 * quad;
    __pipeline_memcpy_async(&tile[row][quad], from, sizeof(float4));
  }
  __pipeline_commit();
}

__device__ void add_scaled(float4& sum, float scale, const float4& value) {
  sum = {sum.x + scale * value.x, sum.y + scale * value.y, sum.z + scale * value.z,
         sum.w + scale * value.w};
}

/// A lane's share of its queries' state. `sum` covers only the lane's own keys until the end.
struct Lane {
  int row, across;
  float score[patch][patch], largest[patch], sum[patch];
  float4 mixed[patch][2];

  __device__ void find_scores(const Tiles& tiles) {
#pragma unroll
    for (int i = 0; i < patch * patch; ++i) score[i / patch][i % patch] = 0.0f;
#pragma unroll 4
    for (int quad = 0; quad < quads; ++quad) {
      float4 key[patch];
#pragma unroll
      for (int j = 0; j < patch; ++j) key[j] = tiles.k[across + j * lanes_across][quad];
#pragma unroll
      for (int i = 0; i < patch; ++i) {
        const float4 q = tiles.q[row + i * lanes_down][quad];
#pragma unroll
        for (int j = 0; j < patch; ++j)
          score[i][j] =
              score[i][j] + q.x * key[j].x + q.y * key[j].y + q.z * key[j].z + q.w * key[j].w;
      }
    }
  }

  /// `lead` is how far the block's first query lies beyond the tile's first key.
  __device__ void hide_later_keys(int lead) {
#pragma unroll
    for (int i = 0; i < patch; ++i)
#pragma unroll
      for (int j = 0; j < patch; ++j)
        if (across + j * lanes_across > lead + row + i * lanes_down) score[i][j] = -INFINITY;
  }

  /// Turns scores into weights, and rescales what came before: once for the tile, not for each key.
  __device__ void weigh() {
    constexpr float scale = 1.44269504f / 8;  // exp(s / 8) is exp2(s * scale).
#pragma unroll
    for (int i = 0; i < patch; ++i) {
      float raised = largest[i];
#pragma unroll
      for (const float s : score[i]) raised = fmaxf(raised, s);
#pragma unroll
      for (int step = 1; step < lanes_across; step *= 2)
        raised = fmaxf(raised, __shfl_xor_sync(0xffffffff, raised, step));
      const float shrink = exp2_quickly((largest[i] - raised) * scale);
      largest[i] = raised;
      sum[i] *= shrink;
#pragma unroll
      for (float4& m : mixed[i]) m = {m.x * shrink, m.y * shrink, m.z * shrink, m.w * shrink};
#pragma unroll
      for (float& s : score[i]) {
        s = exp2_quickly((s - raised) * scale);
        sum[i] += s;
      }
    }
  }

  /// A lane needs all the weights of its queries, so the warp trades them through shared memory.
  template <int half>
  __device__ void mix(Tiles& tiles) {
    __syncwarp();  // The weights of the half before have been read.
#pragma unroll
    for (int i = 0; i < patch; ++i) {
      auto* weights = reinterpret_cast<float*>(tiles.weights[row + i * lanes_down]);
#pragma unroll
      for (int j = 0; j < patch / 2; ++j)
        weights[across + j * lanes_across] = score[i][half * patch / 2 + j];
    }
    __syncwarp();  // These are in place.
#pragma unroll 4
    for (int quad = 0; quad < half_keys / 4; ++quad) {
      float4 value[4][2];
#pragma unroll
      for (int j = 0; j < 8; ++j)
        value[j / 2][j % 2] =
            tiles.v[half * half_keys + 4 * quad + j / 2][across + j % 2 * lanes_across];
#pragma unroll
      for (int i = 0; i < patch; ++i) {
        const float4 w = tiles.weights[row + i * lanes_down][quad];
        const float weight[] = {w.x, w.y, w.z, w.w};
#pragma unroll
        for (int j = 0; j < 8; ++j) add_scaled(mixed[i][j % 2], weight[j / 2], value[j / 2][j % 2]);
      }
    }
  }

  /// exp2f without its care for results below FLT_MIN: one instruction.
  static __device__ float exp2_quickly(float x) {
    float result = 0.0f;
    asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(x));
    return result;
  }
};

/// Heads lie along x. The last queries have the most keys, so their blocks go first.
__global__ void __launch_bounds__(threads, 2)
    attention_kernel(const float* q, const float* k, const float* v, float* out, int length) {
  extern __shared__ float4 memory[];
  Tiles& tiles = *reinterpret_cast<Tiles*>(memory);
  const int head = blockIdx.x * length * head_size;
  const int top = (gridDim.y - 1 - blockIdx.y) * block_queries;
  const int end = min(top + block_queries, length), warp_row = threadIdx.x / 32 * 32;

  Lane lane = {};
  lane.row = warp_row + threadIdx.x % 32 / lanes_across;
  lane.across = threadIdx.x % lanes_across;
#pragma unroll
  for (float& largest : lane.largest) largest = -FLT_MAX;

  fetch(tiles.q, q + head, top, length);
  fetch(tiles.k, k + head, 0, length);
  for (int first = 0; first < end; first += tile_keys) {
    const bool has_work = first <= top + warp_row && top + warp_row < length;
    __pipeline_wait_prior(0);
    __syncthreads();  // The keys have arrived, and all are done with the last values.
    fetch(tiles.v, v + head, first, length);
    if (has_work) {
      lane.find_scores(tiles);
      if (first >= top) lane.hide_later_keys(top - first);
      lane.weigh();
    }
    __pipeline_wait_prior(0);
    __syncthreads();  // The values have arrived, and all are done with the keys.
    if (first + tile_keys < end) fetch(tiles.k, k + head, first + tile_keys, length);
    if (has_work) {
      lane.mix<0>(tiles);
      lane.mix<1>(tiles);
    }
  }

#pragma unroll
  for (int i = 0; i < patch; ++i) {
    float sum = lane.sum[i];
    for (int step = 1; step < lanes_across; step *= 2)
      sum += __shfl_xor_sync(0xffffffff, sum, step);
    const int query = top + lane.row + i * lanes_down;
    if (query >= length) continue;
    auto* to = reinterpret_cast<float4*>(out + head + query * head_size) + lane.across;
#pragma unroll
    for (int j = 0; j < 2; ++j) {
      float4 result = {};
      add_scaled(result, 1.0f / sum, lane.mixed[i][j]);
      to[j * lanes_across] = result;
    }
  }
}

void attention(const float* q, const float* k, const float* v, float* out, int heads, int length) {
  cudaFuncSetAttribute(attention_kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                       sizeof(Tiles));
  const dim3 grid(heads, (length + block_queries - 1) / block_queries);
  attention_kernel<<<grid, threads, sizeof(Tiles)>>>(q, k, v, out, length);
}
