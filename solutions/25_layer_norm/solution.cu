// Lesson 25: forward, a block keeps its row in shared memory. Backward, one kernel sums along the
// rows and another down the columns.

#include "exercise.hpp"

constexpr int warp_size = 32;
constexpr int block_size = 128;
constexpr int strip_rows = 64;

/// The sum of `value` over the block, in every thread. All of them must call it.
__device__ float block_sum(float value) {
  __shared__ float warp_sums[block_size / warp_size];
  for (int step = warp_size / 2; step > 0; step /= 2)
    value += __shfl_xor_sync(0xffffffff, value, step);
  if (threadIdx.x % warp_size == 0) warp_sums[threadIdx.x / warp_size] = value;
  __syncthreads();  // Every warp's sum is in place.
  float total = 0.0f;
  for (const float sum : warp_sums) total += sum;
  __syncthreads();  // All have read the sums before the next call overwrites them.
  return total;
}

/// A block for each row, with shared memory for `columns` floats.
__global__ void forward_kernel(const float* x, const float* weight, const float* bias, float* y,
                               float* mean, float* rstd, int columns) {
  extern __shared__ float kept[];  // A thread reads only the cells that it wrote.
  const int row = blockIdx.x, start = row * columns;

  float sum = 0.0f;
  for (int c = threadIdx.x; c < columns; c += block_size) {
    kept[c] = x[start + c];
    sum += kept[c];
  }
  const float centre = block_sum(sum) / columns;

  float squares = 0.0f;
  for (int c = threadIdx.x; c < columns; c += block_size)
    squares += (kept[c] - centre) * (kept[c] - centre);
  const float scale = rsqrtf(block_sum(squares) / columns + epsilon);

  for (int c = threadIdx.x; c < columns; c += block_size)
    y[start + c] = (kept[c] - centre) * scale * weight[c] + bias[c];
  if (threadIdx.x == 0) {
    mean[row] = centre;
    rstd[row] = scale;
  }
}

void layer_norm_forward(const float* x, const float* weight, const float* bias, float* y,
                        float* mean, float* rstd, int rows, int columns) {
  const size_t shared_bytes = columns * sizeof(float);
  forward_kernel<<<rows, block_size, shared_bytes>>>(x, weight, bias, y, mean, rstd, columns);
}

/// A block for each row.
__global__ void dx_kernel(const float* dy, const float* x, const float* weight, const float* mean,
                          const float* rstd, float* dx, int columns) {
  const int start = blockIdx.x * columns;
  const float centre = mean[blockIdx.x], scale = rstd[blockIdx.x];
  const auto g = [&](int c) { return dy[start + c] * weight[c]; };
  const auto n = [&](int c) { return (x[start + c] - centre) * scale; };

  float sum_g = 0.0f, sum_gn = 0.0f;
  for (int c = threadIdx.x; c < columns; c += block_size) {
    sum_g += g(c);
    sum_gn += g(c) * n(c);
  }
  const float average_g = block_sum(sum_g) / columns, average_gn = block_sum(sum_gn) / columns;
  for (int c = threadIdx.x; c < columns; c += block_size)
    dx[start + c] = scale * (g(c) - average_g - n(c) * average_gn);
}

/// A thread walks down one column of a strip of rows, and adds its sums to dweight and dbias.
__global__ void column_kernel(const float* dy, const float* x, const float* mean, const float* rstd,
                              float* dweight, float* dbias, int rows, int columns) {
  const int top = blockIdx.x * strip_rows, c = blockIdx.y * block_size + threadIdx.x;
  if (c >= columns) return;

  float for_weight = 0.0f, for_bias = 0.0f;
  for (int row = top; row < min(top + strip_rows, rows); ++row) {
    const float gradient = dy[row * columns + c];
    for_weight += gradient * ((x[row * columns + c] - mean[row]) * rstd[row]);
    for_bias += gradient;
  }
  atomicAdd(&dweight[c], for_weight);
  atomicAdd(&dbias[c], for_bias);
}

void layer_norm_backward(const float* dy, const float* x, const float* weight, const float* mean,
                         const float* rstd, float* dx, float* dweight, float* dbias, int rows,
                         int columns) {
  dx_kernel<<<rows, block_size>>>(dy, x, weight, mean, rstd, dx, columns);

  cudaMemset(dweight, 0, columns * sizeof(float));
  cudaMemset(dbias, 0, columns * sizeof(float));
  const dim3 grid((rows + strip_rows - 1) / strip_rows, (columns + block_size - 1) / block_size);
  column_kernel<<<grid, block_size>>>(dy, x, mean, rstd, dweight, dbias, rows, columns);
}
