// |x - c|² = |x|² + (|c|² - 2 x·c). The first term is the same for every centre, so the bracket,
// the score, finds the nearest with one FMA a coordinate. It cancels badly far from the origin,
// so points and centres are both measured from centre 0.
#include <algorithm>

#include "exercise.hpp"

constexpr int threads = 128;
constexpr int per_thread = 4;  // Neighbouring points: one float4 holds a coordinate of each.
constexpr int block_points = threads * per_thread;
constexpr int batch = 8;  // Centres that are scored together.

/// Narrow points leave registers to spare: for the next points, and for several batches at once.
template <int width>
constexpr bool is_narrow = width <= 8;

/// The centres, ready for scoring. Spare coordinates are zero, and spare centres repeat centre 0.
template <int width>
struct alignas(16) Table {
  float origin[width];
  float weight[max_centres / batch][width][batch];  ///< -2c. One 16-byte load serves four centres.
  float norm[max_centres];                          ///< |c|².
};

template <int width>
__device__ __forceinline__ void prepare(Table<width>& table, const float* __restrict__ centres,
                                        int k, int dims) {
  if (threadIdx.x < width)
    table.origin[threadIdx.x] = threadIdx.x < dims ? centres[threadIdx.x] : 0.0f;
  for (int c = threadIdx.x; c < (k + batch - 1) / batch * batch; c += threads) {
    float norm = 0.0f;
#pragma unroll
    for (int d = 0; d < width; ++d) {
      const float coordinate = c < k && d < dims ? centres[c * dims + d] - centres[d] : 0.0f;
      table.weight[c / batch][d][c % batch] = -2.0f * coordinate;
      norm += coordinate * coordinate;
    }
    table.norm[c] = norm;
  }
}

/// Values i to i + 3 of a row of n, and zeros past its end. `whole` promises that n % 4 == 0.
template <bool whole, typename Four, typename T>
__device__ __forceinline__ Four load_four(const T* __restrict__ row, int i, int n) {
  if (whole) return __ldcs(reinterpret_cast<const Four*>(row + i));  // Wanted only once.
  return {row[i], i + 1 < n ? row[i + 1] : 0, i + 2 < n ? row[i + 2] : 0,
          i + 3 < n ? row[i + 3] : 0};
}

/// Starts points from i on towards the L2 cache, without waiting or taking a register.
template <int width>
__device__ __forceinline__ void prefetch(const float* points, int i, int n) {
#pragma unroll
  for (int d = 0; d < width; ++d)
    asm volatile("prefetch.global.L2 [%0];" ::"l"(points + d * n + i));
}

/// Each weight is read from shared memory once, and used for all of the thread's points.
/// `score_bits` keeps all of a float but its last three bits.
template <int width>
__device__ __forceinline__ void find_nearest(const float (&point)[width][per_thread],
                                             const Table<width>& table, int k, unsigned score_bits,
                                             int (&nearest)[per_thread]) {
  // Centre 0 scores 0, so only a negative score can beat it. The least of those has the greatest
  // bits, read as an unsigned. A key is those bits, ending in the centre's place in its batch.
  unsigned best[per_thread];
  int best_batch[per_thread];
#pragma unroll
  for (int p = 0; p < per_thread; ++p) best[p] = __float_as_uint(-0.0f), best_batch[p] = 0;

  // Unrolled, the maxima of one batch go between the FMAs of the next.
  constexpr int batches_at_once = is_narrow<width> ? 4 : 1;
#pragma unroll batches_at_once
  for (int b = 0; b * batch < k; ++b) {
    float score[batch][per_thread];
#pragma unroll
    for (int d = 0; d < width; ++d)
#pragma unroll
      for (int c = 0; c < batch; ++c)
#pragma unroll
        for (int turn = 0; turn < per_thread; ++turn) {
          // Back and forth, so that each FMA shares an operand with the one before it.
          const int p = c % 2 == 0 ? per_thread - 1 - turn : turn;
          score[c][p] = fmaf(point[d][p], table.weight[b][d][c],
                             d == 0 ? table.norm[b * batch + c] : score[c][p]);
        }
#pragma unroll
    for (int p = 0; p < per_thread; ++p) {
      const auto key = [&](int c) { return (__float_as_uint(score[c][p]) & score_bits) | c; };
      const unsigned so_far = best[p];
#pragma unroll
      for (int c = 0; c < batch; c += 2) best[p] = __vimax3_u32(best[p], key(c), key(c + 1));
      if (best[p] != so_far) best_batch[p] = b;
    }
  }
#pragma unroll
  for (int p = 0; p < per_thread; ++p) nearest[p] = best_batch[p] * batch + best[p] % batch;
}

/// `whole` promises that dims == width and n % 4 == 0, and removes the guards for both.
/// `score_bits` is an argument so that it sits in a register: then & and | are one instruction.
template <int width, bool whole>
__global__ void __launch_bounds__(threads, 2)
    assign_kernel(const float* __restrict__ points, const float* __restrict__ centres,
                  const int* __restrict__ previous, int* __restrict__ labels, int* changed, int n,
                  int k, int dims, unsigned score_bits) {
  __shared__ Table<width> table;
  __shared__ int block_moved;
  if (whole) dims = width;
  if (threadIdx.x == 0) block_moved = 0;

  const int first = blockIdx.x * block_points + threadIdx.x * per_thread;
  const int stride = gridDim.x * block_points;
  int4 next_previous;
  float4 next[width];
  const auto load_next = [&](int i) {
    next_previous = load_four<whole, int4>(previous, i, n);
#pragma unroll
    for (int d = 0; d < width; ++d)
      next[d] = d < dims ? load_four<whole, float4>(points + d * n, i, n) : float4{};
  };

  prepare(table, centres, k, dims);
  if (is_narrow<width> && first < n) load_next(first);
  __syncthreads();  // Below, every thread reads the whole table.

  int moved = 0;
  for (int i = first; i < n; i += stride) {
    if (!is_narrow<width>) load_next(i);
    const int4 before = next_previous;
    float point[width][per_thread];
#pragma unroll
    for (int d = 0; d < width; ++d) {
      const float origin = table.origin[d];
      point[d][0] = next[d].x - origin, point[d][1] = next[d].y - origin;
      point[d][2] = next[d].z - origin, point[d][3] = next[d].w - origin;
    }
    // The warps are too few to hide the wait for points, so the next ones are asked for now.
    if (i + stride < n) {
      if (is_narrow<width>)
        load_next(i + stride);
      else if (whole)
        prefetch<width>(points, i + stride, n);
    }

    int nearest[per_thread];
    find_nearest(point, table, k, score_bits, nearest);

    const int old[] = {before.x, before.y, before.z, before.w};
#pragma unroll
    for (int p = 0; p < per_thread; ++p) {
      if (!whole && i + p >= n) break;
      moved += nearest[p] != old[p];
      if (!whole) labels[i + p] = nearest[p];
    }
    if (whole)
      *reinterpret_cast<int4*>(labels + i) = {nearest[0], nearest[1], nearest[2], nearest[3]};
  }

  atomicAdd(&block_moved, moved);
  __syncthreads();  // The block's count is complete.
  if (threadIdx.x == 0) atomicAdd(changed, block_moved);
}

template <int width>
static auto kernel_for(int n, int dims) {
  return dims == width && n % 4 == 0 ? assign_kernel<width, true> : assign_kernel<width, false>;
}

void assign(const float* points, const float* centres, const int* previous, int* labels,
            int* changed, int n, int k, int dims) {
  const auto kernel = dims <= 8    ? kernel_for<8>(n, dims)
                      : dims <= 16 ? kernel_for<16>(n, dims)
                                   : kernel_for<max_dims>(n, dims);

  // Only as many blocks as the GPU holds at once, so that each prepares its table just once.
  int device = 0, multiprocessors = 0, blocks_each = 0;
  cudaGetDevice(&device);
  cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device);
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks_each, kernel, threads, 0);
  const int blocks = std::min((n + block_points - 1) / block_points, multiprocessors * blocks_each);

  cudaMemsetAsync(changed, 0, sizeof(int));
  kernel<<<blocks, threads>>>(points, centres, previous, labels, changed, n, k, dims,
                              ~(batch - 1u));
}
