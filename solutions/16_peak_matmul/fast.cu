// Lesson 16, tuned: pack the operands so that the main loop is almost nothing but multiply-adds,
// and share the last wave of tiles among all the multiprocessors.

#include <cuda_pipeline.h>

#include <cstdint>

#include "exercise.hpp"

constexpr int tile_m = 128, tile_n = 128;  // The outputs of a block,
constexpr int patch_m = 16, patch_n = 8;   // and of a thread.
constexpr int lanes_down = 4, lanes_across = 32 / lanes_down;
constexpr int warps_across = tile_n / (lanes_across * patch_n);
constexpr int threads = tile_m / patch_m * (tile_n / patch_n), blocks_per_sm = 256 / threads;
constexpr int depth = 8, stages = 4;
constexpr int copy_step = 5;    // Well away from the barrier, after which every warp wants to read.
constexpr int pack_depth = 64;  // The packing kernel turns squares of this side.

__host__ __device__ constexpr int ceil_div(int a, int b) { return (a + b - 1) / b; }

struct alignas(16) Slice {
  float a[depth][tile_m];
  float b[depth][tile_n];
};

/// Who computes what. The first `whole` tiles get a block each. Each of the `split` tiles after
/// them is cut along k into `pieces`, of `piece_slices` or what is left, with a block for each.
struct Plan {
  int m, n, slices;
  int whole, split, pieces, piece_slices;

  __device__ int top(int tile) const { return tile / ceil_div(n, tile_n) * tile_m; }
  __device__ int left(int tile) const { return tile % ceil_div(n, tile_n) * tile_n; }
};

/// Rewrites a (m x k) as panels[tile row][k][tile_m], with zeros out to `padded_k` and to a whole
/// tile, so that a slice is one run of memory. Launch with 32 x 8 threads for each square.
__global__ void pack_a(const float* __restrict__ a, float* __restrict__ panels, int m, int k,
                       int padded_k) {
  __shared__ float square[pack_depth][pack_depth + 1];
  const int first = blockIdx.x * pack_depth, top = blockIdx.y * pack_depth;
#pragma unroll
  for (int i = 0; i < pack_depth * pack_depth / 256; ++i) {
    const int r = i / 2 * 8 + threadIdx.y, c = i % 2 * 32 + threadIdx.x;
    square[r][c] = top + r < m && first + c < k ? a[(top + r) * k + first + c] : 0.0f;
  }
  __syncthreads();  // Below, threads read what other warps staged.
  float* to = panels + (top / tile_m * padded_k + first) * tile_m + top % tile_m;
#pragma unroll
  for (int i = 0; i < pack_depth * pack_depth / 256; ++i) {
    const int c = i / 2 * 8 + threadIdx.y, r = i % 2 * 32 + threadIdx.x;
    if (first + c < padded_k) to[c * tile_m + r] = square[r][c];
  }
}

/// Copies b (k x n) into rows of `pitch` floats, with zeros round it. A block copies 256 columns
/// of one slice.
__global__ void pad_b(const float* __restrict__ b, float* __restrict__ padded, int k, int n,
                      int pitch) {
  const int col = blockIdx.x * blockDim.x + threadIdx.x;
  if (col >= pitch) return;
#pragma unroll
  for (int step = 0; step < depth; ++step) {
    const int row = blockIdx.y * depth + step;
    padded[row * pitch + col] = row < k && col < n ? b[row * n + col] : 0.0f;
  }
}

/// Reads a thread's values for one step: runs of four, `4 * lanes` apart.
template <int lanes, int count>
__device__ void read_part(float (&part)[count], const float* from) {
#pragma unroll
  for (int i = 0; i < count; i += 4) {
    const float4 run = *reinterpret_cast<const float4*>(from + i * lanes);
    part[i] = run.x, part[i + 1] = run.y, part[i + 2] = run.z, part[i + 3] = run.w;
  }
}

/// Goes back and forth, so that each multiply-add shares an operand with the one before it.
__device__ void add_products(float (&sums)[patch_m][patch_n], const float (&a_part)[patch_m],
                             const float (&b_part)[patch_n]) {
#pragma unroll
  for (int i = 0; i < patch_m; ++i)
#pragma unroll
    for (int turn = 0; turn < patch_n; ++turn) {
      const int j = i % 2 == 0 ? turn : patch_n - 1 - turn;
      sums[i][j] = fmaf(a_part[i], b_part[j], sums[i][j]);
    }
}

/// Stores a patch whose first element is (top, left) of a rows x cols matrix.
__device__ void store_patch(const float (&sums)[patch_m][patch_n], float* matrix, int rows,
                            int cols, int top, int left) {
#pragma unroll
  for (int i = 0; i < patch_m; ++i)
#pragma unroll
    for (int j = 0; j < patch_n; j += 4) {
      const int row = top + i / 4 * (4 * lanes_down) + i % 4, col = left + j * lanes_across;
      if (row >= rows || col >= cols) continue;
      // A vector store needs four neighbouring registers. Adding zero copies the sums there, and
      // leaves the compiler free to keep them in whichever register banks suit the main loop.
      const float4 run = {sums[i][j] + 0.0f, sums[i][j + 1] + 0.0f, sums[i][j + 2] + 0.0f,
                          sums[i][j + 3] + 0.0f};
      float* to = &matrix[row * cols + col];
      if (cols % 4 == 0) {
        *reinterpret_cast<float4*>(to) = run;
      } else {
        to[0] = run.x;
        if (col + 1 < cols) to[1] = run.y;
        if (col + 2 < cols) to[2] = run.z;
        if (col + 3 < cols) to[3] = run.w;
      }
    }
}

/// b has whole slices, in rows of `pitch` floats, a multiple of 4. A whole tile goes to c, and a
/// piece of a split one to its own tile of `partials`.
__global__ void __launch_bounds__(threads, blocks_per_sm)
    multiply(const float* panels, const float* b, int pitch, float* c, float* partials, Plan plan) {
  __shared__ Slice ring[stages];
  const int thread = threadIdx.x, warp = thread / 32, lane = thread % 32;

  int tile = blockIdx.x, first = 0, slices = plan.slices;
  const int partial = tile - plan.whole;
  if (partial >= 0) {
    tile = plan.whole + partial % plan.split;
    first = partial / plan.split * plan.piece_slices;
    slices = min(plan.piece_slices, slices - first);
  }
  const int top = plan.top(tile), left = plan.left(tile);

  // Columns past the end of b are copied from its last four. Their sums are never used.
  constexpr int b_rows = 4 * threads / tile_n;
  const float* from_a = panels + (top * plan.slices + first * tile_m) * depth + 4 * thread;
  const float* from_b = b + (first * depth + 4 * thread / tile_n) * pitch +
                        min(left + 4 * thread % tile_n, pitch - 4);
  // Past the end, the last slice is copied again: that costs less than a test on every copy.
  const auto start_copy = [&](Slice& slice, bool more) {
#pragma unroll
    for (int at = 0; at < depth * tile_m; at += 4 * threads)
      __pipeline_memcpy_async(slice.a[0] + 4 * thread + at, from_a + at, 16);
#pragma unroll
    for (int row = 0; row < depth; row += b_rows)
      __pipeline_memcpy_async(slice.b[row] + 4 * thread, from_b + row * pitch, 16);
    __pipeline_commit();
    if (more) {
      from_a += depth * tile_m;
      from_b += depth * pitch;
    }
  };

  // Lanes L and L ^ 2 share their rows, and lanes L and L ^ 1 their columns.
  const int y =
      warp / warps_across * (lanes_down * patch_m) + 4 * (lane / (2 * lanes_across) * 2 + lane % 2);
  const int x = warp % warps_across * (lanes_across * patch_n) + 4 * (lane / 2 % lanes_across);
  float sums[patch_m][patch_n] = {}, a_parts[2][patch_m], b_parts[2][patch_n];
  const auto read_step = [&](const Slice& slice, int step) {
    read_part<lanes_down>(a_parts[step % 2], &slice.a[step][y]);
    read_part<lanes_across>(b_parts[step % 2], &slice.b[step][x]);
  };

#pragma unroll
  for (int s = 0; s < stages - 1; ++s) start_copy(ring[s], s + 1 < slices);
  __pipeline_wait_prior(stages - 2);
  __syncthreads();  // The first slice has arrived.
  read_step(ring[0], 0);

  // Each step reads the next one's values before it multiplies its own.
#pragma unroll 1
  for (unsigned s = 0; s < slices; ++s) {
#pragma unroll
    for (int step = 0; step < depth; ++step) {
      if (step == copy_step) start_copy(ring[(s + stages - 1) % stages], s + stages < slices);
      if (step == depth - 1) {
        __pipeline_wait_prior(stages - 2);
        __syncthreads();  // The next slice has arrived, and nobody will read this one again.
      }
      read_step(ring[(s + (step + 1) / depth) % stages], (step + 1) % depth);
      add_products(sums, a_parts[step % 2], b_parts[step % 2]);
    }
  }
  __pipeline_wait_prior(0);

  const bool whole = partial < 0;
  store_patch(sums, whole ? c : partials + partial * tile_m * tile_n, whole ? plan.m : tile_m,
              whole ? plan.n : tile_n, whole ? top + y : y, whole ? left + x : x);
}

/// Adds up the pieces of split tile blockIdx.y, always in the same order. A thread takes four
/// elements.
__global__ void add_pieces(const float4* __restrict__ partials, float* __restrict__ c, Plan plan) {
  const int quad = blockIdx.x * blockDim.x + threadIdx.x, tile = plan.whole + blockIdx.y;
  const int row = plan.top(tile) + 4 * quad / tile_n, col = plan.left(tile) + 4 * quad % tile_n;
  if (row >= plan.m) return;
  float sums[4] = {};
  for (int piece = 0; piece < plan.pieces; ++piece) {
    const float4 run = partials[(piece * plan.split + blockIdx.y) * (tile_m * tile_n / 4) + quad];
    sums[0] += run.x, sums[1] += run.y, sums[2] += run.z, sums[3] += run.w;
  }
#pragma unroll
  for (int j = 0; j < 4; ++j)
    if (col + j < plan.n) c[row * plan.n + col + j] = sums[j];
}

/// `slots` blocks run at once. Tiles that would leave a last wave part empty are cut into pieces
/// as long as one slot's fair share; the slots left free work through the short ends.
Plan make_plan(int m, int k, int n, int slots) {
  constexpr int overhead = 9;  // Slices added to a share, for what starting an end costs.
  const int tiles = ceil_div(m, tile_m) * ceil_div(n, tile_n), slices = ceil_div(k, depth);
  const int piece_slices = slices * (tiles % slots) / slots + overhead;
  const int split = piece_slices < slices ? tiles % slots : 0;
  return {m, n, slices, tiles - split, split, ceil_div(slices, piece_slices), piece_slices};
}

void matmul(const float* a, const float* b, float* c, int m, int k, int n) {
  int device = 0, sms = 0;
  cudaGetDevice(&device);
  cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, device);
  const Plan plan = make_plan(m, k, n, sms * blocks_per_sm);

  const int padded_m = ceil_div(m, tile_m) * tile_m, padded_k = plan.slices * depth;
  const bool b_fits = n % 4 == 0 && k == padded_k;
  const int pitch = b_fits ? n : ceil_div(n, 32) * 32;
  const int partial_tiles = plan.split * plan.pieces;
  const size_t a_size = padded_m * padded_k, b_size = b_fits ? 0 : padded_k * pitch;

  // The pool keeps what is freed, so that only the first call pays for its workspace.
  cudaMemPool_t pool = nullptr;
  std::uint64_t keep = UINT64_MAX;
  cudaDeviceGetDefaultMemPool(&pool, device);
  cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep);
  float* panels = nullptr;
  const size_t floats = a_size + b_size + partial_tiles * tile_m * tile_n;
  if (cudaMallocAsync(&panels, floats * sizeof(float), nullptr) != cudaSuccess)
    return;  // As after a failed launch, cudaGetLastError says why.
  float* padded_b = panels + a_size;
  float* partials = padded_b + b_size;

  pack_a<<<dim3(ceil_div(padded_k, pack_depth), padded_m / pack_depth), dim3(32, 8)>>>(a, panels, m,
                                                                                       k, padded_k);
  if (!b_fits) pad_b<<<dim3(ceil_div(pitch, 256), plan.slices), 256>>>(b, padded_b, k, n, pitch);
  multiply<<<plan.whole + partial_tiles, threads>>>(panels, b_fits ? b : padded_b, pitch, c,
                                                    partials, plan);
  if (plan.split > 0)
    add_pieces<<<dim3(tile_m * tile_n / 4 / 256, plan.split), 256>>>(
        reinterpret_cast<const float4*>(partials), c, plan);
  cudaFreeAsync(panels, nullptr);
}
