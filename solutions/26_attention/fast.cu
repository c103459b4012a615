// Lesson 26, tuned: both products run lesson 16's main loop, and each tile is fetched while the
// other is in use.

#include <cuda_pipeline.h>

#include <cfloat>

#include "exercise.hpp"

constexpr int threads = 128;
constexpr int block_queries = 128, tile_keys = 64;
// A warp is 4 x 8 lanes, and has 32 queries. A lane has 8 of them, and of each 8 scores and 8
// elements of the output. All come in two runs of four.
constexpr int patch = 8, lanes_down = 4, lanes_across = 8;
constexpr int batch = 8;  // Steps of a product that are unrolled together.
static_assert(tile_keys == head_size, "One loop serves both products.");
using Patch = float[patch][patch];

constexpr int spare = 4;

/// Each has a row for every term of its product's sums, so all but v are transposed. The spare
/// columns spread the stores that transpose over the banks.
struct alignas(16) Tiles {
  float q[head_size][block_queries + spare], k[head_size][tile_keys + spare];
  float weights[tile_keys][block_queries + spare];  // A warp uses only its own columns.
  float v[tile_keys][head_size];
};

/// Starts to copy rows of a head, from `first` on. The last row stands in for those past the end.
__device__ void fetch(float (&tile)[tile_keys][head_size], const float* head, int first,
                      int length) {
  constexpr int quads = head_size / 4;
  const int column = threadIdx.x % quads * 4;
#pragma unroll
  for (int done = 0; done < tile_keys; done += threads / quads) {
    const int row = done + threadIdx.x / quads;
    const float* from = head + min(first + row, length - 1) * head_size + column;
    __pipeline_memcpy_async(&tile[row][column], from, sizeof(float4));
  }
}

/// The same for a tile that is transposed, and for only `count` elements of each row, from `start`
/// on. A warp takes one sector from each of four rows.
template <int count = head_size, int pitch>
__device__ void fetch_transposed(float (&tile)[head_size][pitch], const float* head, int first,
                                 int length, int start = 0) {
  const int column = threadIdx.x % batch;
#pragma unroll
  for (int done = 0; done < pitch - spare; done += threads / batch) {
    const int row = done + threadIdx.x / batch;
    const float* from = head + min(first + row, length - 1) * head_size + column + start;
#pragma unroll
    for (int d = 0; d < count; d += batch)
      __pipeline_memcpy_async(&tile[column + start + d][row], from + d, sizeof(float));
  }
}

/// Waits for every copy that the block has started.
__device__ void wait_for_block() {
  __pipeline_commit();
  __pipeline_wait_prior(0);
  __syncthreads();
}

/// How far a lane's i-th row or column lies from its first, where `lanes` lie side by side.
__device__ constexpr int offset(int i, int lanes) { return i / 4 * (4 * lanes) + i % 4; }

__device__ void read_part(float (&part)[patch], const float* from, int lanes) {
#pragma unroll
  for (int i = 0; i < patch; i += 4) {
    const float4 run = *reinterpret_cast<const float4*>(from + offset(i, lanes));
    part[i] = run.x, part[i + 1] = run.y, part[i + 2] = run.z, part[i + 3] = run.w;
  }
}

/// exp2f without its care for results below FLT_MIN: one instruction.
__device__ float exp2_quickly(float x) {
  float result = 0.0f;
  asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(x));
  return result;
}

/// A lane's share of its queries' state. `sum` covers only the lane's own keys until the end.
/// `largest` has been multiplied by `scale`.
struct Lane {
  int y, x;  // Its first query, and its first key or element.
  Patch score, mixed;
  float largest[patch], sum[patch];

  /// Lesson 16's main loop: adds the product of a, transposed, and b. It calls `meanwhile` once in
  /// each batch, with the batch's first step.
  template <int a_pitch, int b_pitch, class Meanwhile>
  __device__ void multiply(Patch& sums, const float (&a)[head_size][a_pitch],
                           const float (&b)[head_size][b_pitch], Meanwhile meanwhile) const {
#pragma unroll 1
    for (int first = 0; first < head_size; first += batch) {
#pragma unroll
      for (int step = 0; step < batch; ++step) {
        if (step == 3) meanwhile(first);
        float a_part[patch], b_part[patch];
        read_part(a_part, &a[first + step][y], lanes_down);
        read_part(b_part, &b[first + step][x], lanes_across);
#pragma unroll
        for (int j = 0; j < patch; ++j)
#pragma unroll
          for (int turn = 0; turn < patch; ++turn) {
            const int i = j % 2 == 1 ? turn : patch - 1 - turn;  // Back and forth.
            sums[i][j] = fmaf(a_part[i], b_part[j], sums[i][j]);
          }
      }
    }
  }

  __device__ void find_scores(const Tiles& tiles) {
#pragma unroll
    for (int i = 0; i < patch * patch; ++i) score[i / patch][i % patch] = 0.0f;
    multiply(score, tiles.q, tiles.k, [](int) {});
  }

  /// `lead` is how far the block's first query lies beyond the tile's first key.
  __device__ void hide_later_keys(int lead) {
#pragma unroll
    for (int i = 0; i < patch; ++i)
#pragma unroll
      for (int j = 0; j < patch; ++j)
        if (x + offset(j, lanes_across) > lead + y + offset(i, lanes_down)) score[i][j] = -INFINITY;
  }

  /// Turns scores into weights, and rescales what came before: once for the tile, not for each key.
  /// A lane needs all the weights of its queries, so the warp trades them through shared memory.
  __device__ void weigh(Tiles& tiles) {
    constexpr float scale = 1.44269504f / 8;  // exp(s / 8) is exp2(s * scale).
#pragma unroll
    for (int i = 0; i < patch; ++i) {
      float raised = score[i][0];
#pragma unroll
      for (int j = 1; j < patch; ++j) raised = fmaxf(raised, score[i][j]);
#pragma unroll
      for (int step = 2; step < 2 * lanes_across; step *= 2)
        raised = fmaxf(raised, __shfl_xor_sync(0xffffffff, raised, step));
      raised = fmaxf(largest[i], raised * scale);
      const float shrink = exp2_quickly(largest[i] - raised);
      largest[i] = raised;
      sum[i] *= shrink;
#pragma unroll
      for (float& element : mixed[i]) element *= shrink;
    }
#pragma unroll
    for (int i = 0; i < patch; ++i) {  // Apart, so that the shuffles above overlap each other.
#pragma unroll
      for (float& s : score[i]) {
        s = exp2_quickly(fmaf(s, scale, -largest[i]));
        sum[i] += s;
      }
    }
#pragma unroll
    for (int j = 0; j < patch; ++j)
#pragma unroll
      for (int i = 0; i < patch; i += 4)
        *reinterpret_cast<float4*>(
            &tiles.weights[x + offset(j, lanes_across)][y + offset(i, lanes_down)]) = {
            score[i][j], score[i + 1][j], score[i + 2][j], score[i + 3][j]};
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

  // As in lesson 16, lanes L and L ^ 2 share their rows, and lanes L and L ^ 1 their columns.
  Lane lane = {};
  lane.y = warp_row + 4 * (threadIdx.x % 32 / 16 * 2 + threadIdx.x % 2);
  lane.x = 4 * (threadIdx.x / 2 % lanes_across);
#pragma unroll
  for (float& largest : lane.largest) largest = -FLT_MAX;

  fetch_transposed(tiles.q, q + head, top, length);
  fetch_transposed(tiles.k, k + head, 0, length);
  wait_for_block();  // The queries and the first keys have arrived.

  for (int first = 0; first < end; first += tile_keys) {
    const bool has_work = first <= top + warp_row && top + warp_row < length;
    const int next = first + tile_keys;
    fetch(tiles.v, v + head, first, length);
    if (has_work) {
      lane.find_scores(tiles);
      if (first >= top) lane.hide_later_keys(top - first);
      lane.weigh(tiles);
    }
    wait_for_block();  // The values and weights are in place, and all are done with the keys.
    if (has_work) {
      // All 32 copies at once would hold the warp up. The last round's keys are never used.
      lane.multiply(lane.mixed, tiles.weights, tiles.v, [&](int start) {
        fetch_transposed<batch>(tiles.k, k + head, next, length, start);
      });
    } else if (next < end) {
      fetch_transposed(tiles.k, k + head, next, length);
    }
    wait_for_block();  // The next keys have arrived, and all are done with the values and weights.
  }

#pragma unroll
  for (int i = 0; i < patch; ++i) {
    float sum = lane.sum[i];
    for (int step = 2; step < 2 * lanes_across; step *= 2)
      sum += __shfl_xor_sync(0xffffffff, sum, step);
    const int query = top + lane.y + offset(i, lanes_down);
    if (query >= length) continue;
    const float share = 1.0f / sum;
    auto* to = reinterpret_cast<float4*>(out + head + query * head_size + lane.x);
#pragma unroll
    for (int j = 0; j < patch / 4; ++j) {
      const float* run = &lane.mixed[i][4 * j];
      const float4 result = {run[0] * share, run[1] * share, run[2] * share, run[3] * share};
      __stcs(to + j * lanes_across, result);
    }
  }
}

void attention(const float* q, const float* k, const float* v, float* out, int heads, int length) {
  cudaFuncSetAttribute(attention_kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                       sizeof(Tiles));
  const dim3 grid(heads, (length + block_queries - 1) / block_queries);
  attention_kernel<<<grid, threads, sizeof(Tiles)>>>(q, k, v, out, length);
}
