// Lesson 11, at the speed of memory. README.md has the steps, and what each bought.
//
// Calls share one running maximum and one result, so two host threads must not call at once.

#include <cmath>

#include "exercise.hpp"

constexpr int block_size = 256;
constexpr int warps = block_size / 32;

/// Neighbouring elements that one instruction loads.
template <class Element, int width>
struct alignas(width * sizeof(Element)) Pack {
  Element at[width];
};

template <class Element, int width>
__device__ float dot(Pack<Element, width> from_m, Pack<float, width> from_w) {
  float sum = 0.0f;
#pragma unroll
  for (int i = 0; i < width; ++i) sum += static_cast<float>(from_m.at[i]) * from_w.at[i];
  return sum;
}

__device__ float warp_sum(float value) {
  for (int step = 16; step > 0; step /= 2) value += __shfl_xor_sync(0xffffffff, value, step);
  return value;
}

/// The largest result so far. Between calls it is minus infinity.
__device__ float largest = -INFINITY;

/// Floats of one sign are ordered as their bits are: upwards if positive, downwards if negative.
__device__ void raise_largest(float value) {
  if (signbit(value))
    atomicMin(reinterpret_cast<unsigned*>(&largest), __float_as_uint(value));
  else
    atomicMax(reinterpret_cast<int*>(&largest), __float_as_int(value));
}

/// Raises `largest` once for the whole block, by the `value` of each warp's first lane.
__device__ void raise_largest_by_warps(float value) {
  __shared__ float warp_maxima[warps];
  if (threadIdx.x % 32 == 0) warp_maxima[threadIdx.x / 32] = value;
  __syncthreads();  // Below, thread 0 reads what the other warps stored.
  if (threadIdx.x != 0) return;
  for (int warp = 1; warp < warps; ++warp) value = fmaxf(value, warp_maxima[warp]);
  raise_largest(value);
}

__global__ void deliver_kernel(float* on_host) {
  *on_host = largest;
  largest = -INFINITY;
}

/// Waits for the kernels and returns `largest`. A kernel can store to pinned host memory, and that
/// is quicker than starting a copy.
float take_largest() {
  static float* on_host = nullptr;
  if (on_host == nullptr) cudaMallocHost(&on_host, sizeof(float));
  deliver_kernel<<<1, 1>>>(on_host);
  return cudaStreamSynchronize(nullptr) == cudaSuccess ? *on_host : NAN;
}

/// m: rows x packs. Each warp takes `together` rows, and so has that many loads in flight.
template <int together, class OfM, class OfW>
__global__ void __launch_bounds__(block_size)
    short_rows_kernel(const OfM* m, const OfW* w, int rows, int packs) {
  const int top = (blockIdx.x * warps + threadIdx.x / 32) * together;
  float sums[together] = {};
#pragma unroll 1
  for (int col = threadIdx.x % 32; col < packs; col += 32) {
    OfM loaded[together];
    // Warps past the end repeat the last row, which cannot change the maximum.
#pragma unroll
    for (int r = 0; r < together; ++r) loaded[r] = m[min(top + r, rows - 1) * packs + col];
    const OfW from_w = w[col];
#pragma unroll
    for (int r = 0; r < together; ++r) sums[r] += dot(loaded[r], from_w);
  }
  float best = -INFINITY;
#pragma unroll
  for (int r = 0; r < together; ++r) best = fmaxf(best, warp_sum(sums[r]));
  raise_largest_by_warps(best);
}

constexpr int long_block_size = 512;
constexpr int loads_in_flight = 5;

/// m: a row of `packs` for each block, all of whose threads read along it.
template <class OfM, class OfW>
__global__ void __launch_bounds__(long_block_size)
    long_rows_kernel(const OfM* m, const OfW* w, int packs) {
  __shared__ float warp_sums[long_block_size / 32];
  const OfM* row = m + blockIdx.x * packs;
  float sum = 0.0f;
#pragma unroll 1
  for (int col = threadIdx.x; col < packs; col += loads_in_flight * long_block_size) {
    OfM loaded[loads_in_flight];
#pragma unroll
    for (int i = 0; i < loads_in_flight; ++i)
      loaded[i] = row[min(col + i * long_block_size, packs - 1)];
#pragma unroll
    for (int i = 0; i < loads_in_flight; ++i)
      if (col + i * long_block_size < packs) sum += dot(loaded[i], w[col + i * long_block_size]);
  }
  sum = warp_sum(sum);
  if (threadIdx.x % 32 == 0) warp_sums[threadIdx.x / 32] = sum;
  __syncthreads();  // Below, thread 0 reads what the other warps stored.
  if (threadIdx.x != 0) return;
  for (int warp = 1; warp < long_block_size / 32; ++warp) sum += warp_sums[warp];
  raise_largest(sum);
}

int blocks_for(int rows, int in_block) { return (rows + in_block - 1) / in_block; }

/// `width` must divide `cols`, so that every row starts at a whole pack.
template <int width, class Element>
float gemv_max(const Element* m, const float* w, int rows, int cols) {
  constexpr int together = sizeof(Element) == sizeof(float) ? 3 : 8;  // Found by measuring.
  const auto* packed_m = reinterpret_cast<const Pack<Element, width>*>(m);
  const auto* packed_w = reinterpret_cast<const Pack<float, width>*>(w);
  const int packs = cols / width;
  if (packs >= 2 * long_block_size)
    long_rows_kernel<<<rows, long_block_size>>>(packed_m, packed_w, packs);
  else
    short_rows_kernel<together>
        <<<blocks_for(rows, warps * together), block_size>>>(packed_m, packed_w, rows, packs);
  return take_largest();
}

float gemv_max_fused(const float* m, const float* w, float*, int rows, int cols) {
  return cols % 4 == 0 ? gemv_max<4>(m, w, rows, cols) : gemv_max<1>(m, w, rows, cols);
}

float gemv_max_bfloat16(const __nv_bfloat16* m, const float* w, float*, int rows, int cols) {
  return cols % 4 == 0 ? gemv_max<4>(m, w, rows, cols) : gemv_max<1>(m, w, rows, cols);
}

// Part 1 is not timed, and by its contract leaves the product to cuBLAS.

__global__ void max_kernel(const float* values, int n) {
  float best = values[min(blockIdx.x * block_size + threadIdx.x, n - 1)];
  for (int step = 16; step > 0; step /= 2)
    best = fmaxf(best, __shfl_xor_sync(0xffffffff, best, step));
  raise_largest_by_warps(best);
}

float gemv_max_library(cublasHandle_t handle, const float* m, const float* w, float* scratch,
                       int rows, int cols) {
  const float one = 1, zero = 0;
  cublasSgemv(handle, CUBLAS_OP_T, cols, rows, &one, m, cols, w, 1, &zero, scratch, 1);
  max_kernel<<<blocks_for(rows, block_size), block_size>>>(scratch, rows);
  return take_largest();
}
