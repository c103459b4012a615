// Lesson 29, tuned, and still with mma. A warp keeps 64 x 64 sums, slices arrive by asynchronous
// copies while earlier ones are multiplied, and fragments are loaded a step before their use. A
// block takes tile after tile, and its copies run on from one into the next.

#include <algorithm>

#include "exercise.hpp"
#include "tensor_cores.cuh"

constexpr int height = 256, width = 128, stages = 4, threads = 256, chunk = 8;
constexpr int band = 8;  // Rows of tiles that are worked through together, to share the L2 cache.

/// In bytes. Where two rows go once over the banks, they share an order of their chunks.
template <int depth>
__device__ int place(int row, int col) {
  return 2 * (row * depth + (col ^ row % 8 / (64 / depth) * chunk));
}

/// Starts to copy a chunk, or to fill it with zeros.
__device__ void copy_chunk(unsigned to, const __nv_bfloat16* from, bool is_inside) {
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(to), "l"(from),
               "r"(is_inside ? 16 : 0)
               : "memory");
}

__device__ void close_stage() { asm volatile("cp.async.commit_group;" ::: "memory"); }

/// Returns when the oldest stage under way is full, and all warps have read the one before it.
__device__ void await_stage() {
  // Three stages are left out of the count: those two, and the newest, which is not closed yet.
  asm volatile("cp.async.wait_group %0;" ::"n"(stages - 3) : "memory");
  __syncthreads();
}

struct Corner {
  int top, left;
};

__device__ Corner corner_of(int tile, int m, int n) {
  const int tiles_down = (m + height - 1) / height, band_size = band * ((n + width - 1) / width);
  const int band_top = tile / band_size * band, in_band = tile % band_size;
  const int band_height = min(band, tiles_down - band_top);
  return {(band_top + in_band % band_height) * height, in_band / band_height * width};
}

/// With `is_whole`, tiles and laps of the ring fit exactly, and nothing needs a guard.
template <int depth, bool is_whole>
__global__ void __launch_bounds__(threads, 1)
    matmul_kernel(const __nv_bfloat16* a, const __nv_bfloat16* b, float* c, int m, int k, int n,
                  int tiles) {
  constexpr int steps = depth / 16, lap = stages * depth;
  constexpr int row_bytes = 2 * depth, stage_bytes = (height + width) * row_bytes;  // a, then b.
  constexpr int rows_a_pass = threads * chunk / depth, passes = (height + width) / rows_a_pass;
  extern __shared__ __align__(128) char ring[];
  const int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  const int y = warp % (height / 64) * 64, x = warp / (height / 64) * 64;

  // Within each 16, b's rows are staged in an order that leaves a lane four neighbouring sums.
  const int a_row = threadIdx.x / (depth / chunk), own_col = threadIdx.x % (depth / chunk) * chunk;
  const int b_row = a_row / 16 * 16 + a_row % 8 / 2 * 4 + a_row / 8 % 2 * 2 + a_row % 2;
  const unsigned own_place = __cvta_generic_to_shared(ring) + place<depth>(a_row, own_col);
  const __nv_bfloat16*
      sources[passes];  // This thread's chunks for stage 0 of the lap being copied.
  int remaining = 0;    // The elements from there to the end of their rows.
  const auto aim_at = [&](int tile) {
    const auto [top, left] = corner_of(min(tile, tiles - 1), m, n);
#pragma unroll
    for (int pass = 0; pass < passes; ++pass) {
      const int down = pass * rows_a_pass;
      sources[pass] = down < height ? &a[min(top + down + a_row, m - 1) * k + own_col]
                                    : &b[min(left + down - height + b_row, n - 1) * k + own_col];
    }
    remaining = k - own_col;
  };
  const auto fetch = [&](int stage, int part, int parts) {
#pragma unroll
    for (int pass = part * passes / parts; pass < (part + 1) * passes / parts; ++pass) {
      const bool is_inside = is_whole || stage * depth < remaining;
      copy_chunk(own_place + stage * stage_bytes + pass * rows_a_pass * row_bytes,
                 sources[pass] + stage * depth, is_inside);
    }
  };

  // The lanes name b's rows so that each fragment's two pairs get neighbouring registers.
  const int in_a = place<depth>(y + lane % 16, lane / 16 * chunk);
  const int in_b = place<depth>(height + x + lane / 16 * 8 + lane % 8, lane / 8 % 2 * chunk);
  unsigned from_a[2][4][4], from_b[2][4][4];  // For even steps, and for odd ones.
  // Quarters 0 and 1 are the halves of a's fragments, and 2 and 3 those of b's.
  const auto load_fragments = [&](int stage, int step, int quarter) {
#pragma unroll
    for (int i = quarter % 2 * 2; i < quarter % 2 * 2 + 2; ++i) {
      const int first = (quarter < 2 ? in_a : in_b) ^ 32 * step;
      const char* at = ring + first + stage * stage_bytes + 16 * i * row_bytes;
      ldmatrix((quarter < 2 ? from_a : from_b)[step % 2][i],
               reinterpret_cast<const __nv_bfloat16*>(at));
    }
  };

  aim_at(blockIdx.x);
  for (int stage = 0; stage < stages - 1; ++stage) {
    fetch(stage, 0, 1);
    close_stage();
  }
  await_stage();
#pragma unroll
  for (int quarter = 0; quarter < 4; ++quarter) load_fragments(0, 0, quarter);

  for (int tile = blockIdx.x; tile < tiles; tile += gridDim.x) {
    const auto [top, left] = corner_of(tile, m, n);
    const bool is_busy = top + y < m && left + x < n;
    float sums[4][8][4] = {};
#pragma unroll 1
    for (int first = 0; first < k; first += lap) {
#pragma unroll
      for (int stage = 0; stage < stages; ++stage) {
        // Stage 0 starts the last copies of this lap. The others start those of the next.
        if (stage == 1 && first + lap >= k) {
          aim_at(tile + gridDim.x);
        } else if (stage == 1) {
          for (auto& source : sources) source += lap;
          remaining -= lap;
        }
#pragma unroll
        for (int step = 0; step < steps; ++step) {
          if (step == steps - 1) await_stage();
          const bool has_work = is_whole || (is_busy && first + stage * depth + 16 * step < k);
#pragma unroll
          for (int j = 0; j < 8; ++j) {
            // Loads and copies go between the products, a few at a time: first the next step's
            // fragments, and then a share of the slice that is furthest ahead.
            if (j < 4)
              load_fragments((stage + (step + 1) / steps) % stages, (step + 1) % steps, j);
            else if (j == 6)
              fetch((stage + stages - 1) % stages, step, steps);
            if (!has_work) continue;
            for (int turn = 0; turn < 4; ++turn) {
              const int i = j % 2 ? 3 - turn : turn;
              const unsigned* pairs = &from_b[step % 2][j / 2][j % 2 * 2];
              mma(sums[i][j], from_a[step % 2][i], pairs[0], pairs[1]);
            }
          }
        }
        close_stage();
      }
    }

#pragma unroll
    for (int i = 0; i < 8; ++i)
#pragma unroll
      for (int j = 0; j < 4; ++j) {
        const int row = top + y + 8 * i + lane / 4, col = left + x + 16 * j + lane % 4 * 4;
        float run[4];
        for (int e = 0; e < 4; ++e) run[e] = sums[i / 2][2 * j + e / 2][i % 2 * 2 + e % 2];
        float* to = &c[size_t(row) * n + col];
        if (is_whole)
          __stcs(reinterpret_cast<float4*>(to), {run[0], run[1], run[2], run[3]});
        else
          for (int e = 0; e < 4; ++e)
            if (row < m && col + e < n) to[e] = run[e];
      }
  }
  asm volatile("cp.async.wait_all;" ::: "memory");
}

template <int depth>
constexpr int ring_bytes = stages*(height + width) * 2 * depth;

template <int depth>
void launch(const __nv_bfloat16* a, const __nv_bfloat16* b, float* c, int m, int k, int n) {
  const bool is_whole = m % height == 0 && n % width == 0 && k % (stages * depth) == 0;
  const auto kernel = is_whole ? matmul_kernel<depth, true> : matmul_kernel<depth, false>;
  cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, ring_bytes<depth>);
  int multiprocessors = 0;
  cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0);
  const int tiles = (m + height - 1) / height * ((n + width - 1) / width);
  const int blocks = std::min(tiles, multiprocessors), bytes = ring_bytes<depth>;
  kernel<<<blocks, threads, bytes>>>(a, b, c, m, k, n, tiles);
}

void matmul(const __nv_bfloat16* a, const __nv_bfloat16* b, float* c, int m, int k, int n) {
  int room = 0;
  cudaDeviceGetAttribute(&room, cudaDevAttrMaxSharedMemoryPerBlockOptin, 0);
  (room >= ring_bytes<64> ? launch<64> : launch<32>)(a, b, c, m, k, n);
}
