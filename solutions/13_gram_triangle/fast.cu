// Lesson 13, tuned: the same triangle of tiles, with the register patches of lesson 15, and the
// asynchronous copies and shared last wave of lesson 16.

#include <cuda_pipeline.h>

#include <cstdint>

#include "exercise.hpp"

constexpr int threads = 128, blocks_per_sm = 2;
constexpr int lanes_down = 4, lanes_across = 8;
constexpr int depth = 8, stages = 4;
constexpr int copy_step = 6;  // Well away from the barrier, after which every warp wants to read.

/// A run is 16 bytes. A thread computes 16 x 8 floats, or 8 x 4 doubles.
template <class T>
constexpr int run = 16 / sizeof(T);
template <class T>
constexpr int tile = 32 * run<T>;

__host__ __device__ constexpr int ceil_div(int a, int b) { return (a + b - 1) / b; }

/// The tiles in the first `columns` columns of the triangle: 1 + 2 + ... + columns.
__host__ __device__ int triangle(int columns) { return columns * (columns + 1) / 2; }

/// The first column (x) and row (y) of a tile, counting down each column of tiles in turn.
__device__ int2 corner(int number, int side) {
  const int tile_col = static_cast<int>((sqrt(8.0 * number + 1) - 1) / 2);
  return {tile_col * side, (number - triangle(tile_col)) * side};
}

/// Who computes what. The first `whole` tiles get a block each. Each of the `split` tiles after
/// them is cut into `pieces`, of `piece_slices` or what is left, with a block for each.
struct Plan {
  int slices, whole, split, pieces, piece_slices;
};

/// Reads a thread's values for one step: whole runs, `lanes` runs apart.
template <int lanes, class T, int count>
__device__ void read_part(T (&part)[count], const T* from) {
  struct alignas(16) Run {
    T values[run<T>];
  };
#pragma unroll
  for (int i = 0; i < count; i += run<T>) {
    const Run next = *reinterpret_cast<const Run*>(from + i * lanes);
#pragma unroll
    for (int e = 0; e < run<T>; ++e) part[i + e] = next.values[e];
  }
}

/// Goes back and forth, so that each multiply-add shares an operand with the one before it.
template <class T, int patch_i, int patch_j>
__device__ void add_products(T (&sums)[patch_i][patch_j], const T (&i_part)[patch_i],
                             const T (&j_part)[patch_j]) {
#pragma unroll
  for (int i = 0; i < patch_i; ++i)
#pragma unroll
    for (int turn = 0; turn < patch_j; ++turn) {
      const int j = i % 2 == 0 ? turn : patch_j - 1 - turn;
      sums[i][j] += i_part[i] * j_part[j];
    }
}

/// a: rows x cols; g: cols x cols. cols is a multiple of `width`, the elements in one copy. A whole
/// tile goes to g, and a piece of a split one to its own tile of `partials`.
template <class T, int width>
__global__ void __launch_bounds__(threads, blocks_per_sm)
    gram_kernel(const T* a, T* g, T* partials, int rows, int cols, Plan plan) {
  constexpr int side = tile<T>, patch_i = 4 * run<T>, patch_j = 2 * run<T>;
  __shared__ __align__(16) T ring[stages][2][depth][side];  // Columns for i, and columns for j.
  const int thread = threadIdx.x, warp = thread / 32, lane = thread % 32;

  int number = blockIdx.x, first = 0, slices = plan.slices;
  const int partial = number - plan.whole;
  if (partial >= 0) {
    number = plan.whole + partial % plan.split;
    first = partial / plan.split * plan.piece_slices;
    slices = min(plan.piece_slices, slices - first);
  }
  const int2 origin = corner(number, side);

  // The short slice comes first, starting above row 0, so that the main loop needs no guard.
  // Columns past the end are copied from the last ones; their sums are never stored.
  constexpr int copy_rows = threads * width / side;
  const int copy_row = thread * width / side, copy_col = thread * width % side;
  const int first_row = rows - (plan.slices - first) * depth + copy_row;
  const T* from_i = a + first_row * cols + min(origin.y + copy_col, cols - width);
  const T* from_j = a + first_row * cols + min(origin.x + copy_col, cols - width);
  const auto start_copy = [&](int stage, bool exists, bool is_first) {
#pragma unroll
    for (int row = 0; row < depth; row += copy_rows) {
      T* to_i = &ring[stage][0][row + copy_row][copy_col];
      T* to_j = &ring[stage][1][row + copy_row][copy_col];
      if (is_first && first_row + row < 0) {
        for (int e = 0; e < width; ++e) to_i[e] = to_j[e] = 0;
      } else if (exists) {
        __pipeline_memcpy_async(to_i, from_i + row * cols, width * sizeof(T));
        __pipeline_memcpy_async(to_j, from_j + row * cols, width * sizeof(T));
      }
    }
    __pipeline_commit();  // Even if empty, so that the waits can count.
    from_i += depth * cols;
    from_j += depth * cols;
  };

  // Lanes L and L ^ 2 share their rows, and lanes L and L ^ 1 their columns.
  const int y = warp / 2 * (side / 2) + run<T> * (lane / (2 * lanes_across) * 2 + lane % 2);
  const int x = warp % 2 * (side / 2) + run<T> * (lane / 2 % lanes_across);
  T sums[patch_i][patch_j] = {}, i_parts[2][patch_i], j_parts[2][patch_j];
  const auto read_step = [&](int stage, int step) {
    read_part<lanes_down>(i_parts[step % 2], &ring[stage][0][step][y]);
    read_part<lanes_across>(j_parts[step % 2], &ring[stage][1][step][x]);
  };

#pragma unroll
  for (int s = 0; s < stages - 1; ++s) start_copy(s, s < slices, s == 0);
  __pipeline_wait_prior(stages - 2);
  __syncthreads();  // The first slice has arrived.
  read_step(0, 0);

  // Each step reads the next one's values before it multiplies its own.
#pragma unroll 1
  for (unsigned s = 0; s < slices; ++s) {
#pragma unroll
    for (int step = 0; step < depth; ++step) {
      if (step == copy_step) start_copy((s + stages - 1) % stages, s + stages - 1 < slices, false);
      if (step == depth - 1) {
        __pipeline_wait_prior(stages - 2);
        __syncthreads();  // The next slice has arrived, and nobody will read this one again.
      }
      read_step((s + (step + 1) / depth) % stages, (step + 1) % depth);
      add_products(sums, i_parts[step % 2], j_parts[step % 2]);
    }
  }

  T* to = partial < 0 ? &g[origin.y * cols + origin.x] : &partials[partial * side * side];
  const int pitch = partial < 0 ? cols : side;
#pragma unroll
  for (int i = 0; i < patch_i; ++i)
#pragma unroll
    for (int j = 0; j < patch_j; ++j) {
      const int row = y + i / run<T> * (run<T> * lanes_down) + i % run<T>;
      const int col = x + j / run<T> * (run<T> * lanes_across) + j % run<T>;
      if (origin.y + row <= origin.x + col && origin.x + col < cols)
        to[row * pitch + col] = sums[i][j];
    }
}

/// Adds up the pieces of split tile blockIdx.y, always in the same order. A thread takes one
/// element.
template <class T>
__global__ void add_pieces(const T* __restrict__ partials, T* __restrict__ g, int cols, Plan plan) {
  constexpr int side = tile<T>;
  const int2 origin = corner(plan.whole + blockIdx.y, side);
  const int at = blockIdx.x * blockDim.x + threadIdx.x;
  const int i = origin.y + at / side, j = origin.x + at % side;
  if (i > j || j >= cols) return;
  T sum = 0;
  for (int piece = 0; piece < plan.pieces; ++piece)
    sum += partials[(piece * plan.split + blockIdx.y) * side * side + at];
  g[i * cols + j] = sum;
}

/// `slots` blocks run at once. Tiles that would leave a last wave part empty are cut into pieces
/// as long as one slot's fair share; the slots left free work through the short ends.
Plan make_plan(int tiles, int slices, int slots) {
  constexpr int overhead = 12;  // Slices added to a share, for what starting an end costs.
  const int piece_slices = slices * (tiles % slots) / slots + overhead;
  const int split = piece_slices < slices ? tiles % slots : 0;
  return {slices, tiles - split, split, ceil_div(slices, piece_slices), piece_slices};
}

template <class T>
void launch(const T* a, T* g, int rows, int cols) {
  constexpr int side = tile<T>;
  int device = 0, sms = 0;
  cudaGetDevice(&device);
  cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, device);
  const int tiles = triangle(ceil_div(cols, side));
  const Plan plan = make_plan(tiles, ceil_div(rows, depth), sms * blocks_per_sm);
  const auto kernel = cols % run<T> == 0 ? gram_kernel<T, run<T>> : gram_kernel<T, 1>;
  if (plan.split == 0) {
    kernel<<<tiles, threads>>>(a, g, nullptr, rows, cols, plan);
    return;
  }

  // The pool keeps what is freed, so that only the first call pays for its workspace.
  cudaMemPool_t pool = nullptr;
  std::uint64_t keep = UINT64_MAX;
  cudaDeviceGetDefaultMemPool(&pool, device);
  cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep);
  const int partial_tiles = plan.split * plan.pieces;
  T* partials = nullptr;
  if (cudaMallocAsync(&partials, partial_tiles * sizeof(T[side][side]), nullptr) != cudaSuccess)
    return;  // As after a failed launch, cudaGetLastError says why.
  kernel<<<plan.whole + partial_tiles, threads>>>(a, g, partials, rows, cols, plan);
  add_pieces<<<dim3(side * side / 256, plan.split), 256>>>(partials, g, cols, plan);
  cudaFreeAsync(partials, nullptr);
}

void gram(const float* a, float* g, int rows, int cols) { launch(a, g, rows, cols); }

void gram(const double* a, double* g, int rows, int cols) { launch(a, g, rows, cols); }
