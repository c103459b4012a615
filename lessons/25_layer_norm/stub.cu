// Lesson 25: layer normalisation. The forward pass here is right while the data lie near zero.
//
// 1. Make layer_norm_forward right when a row's mean dwarfs its spread, and load x only once.
// 2. Write layer_norm_backward. exercise.hpp has the formulas.
//
// Budget: forward, one load of each x. Backward, at most one global atomic for four elements.
// Check your answer with `kata check 25`; if you are stuck, `kata hint`.

#include "exercise.hpp"

constexpr int warp_size = 32;
constexpr int block_size = 128;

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

/// A block for each row.
__global__ void forward_kernel(const float* x, const float* weight, const float* bias, float* y,
                               float* mean, float* rstd, int columns) {
  const int row = blockIdx.x, start = row * columns;

  float sum = 0.0f, squares = 0.0f;
  for (int c = threadIdx.x; c < columns; c += block_size) {
    const float value = x[start + c];
    sum += value;
    squares += value * value;
  }
  const float centre = block_sum(sum) / columns;
  // TODO: this is exact in algebra. How large are its two terms when x is near 4,000?
  const float variance = block_sum(squares) / columns - centre * centre;
  const float scale = rsqrtf(variance + epsilon);

  for (int c = threadIdx.x; c < columns; c += block_size)
    y[start + c] = (x[start + c] - centre) * scale * weight[c] + bias[c];
  if (threadIdx.x == 0) {
    mean[row] = centre;
    rstd[row] = scale;
  }
}

void layer_norm_forward(const float* x, const float* weight, const float* bias, float* y,
                        float* mean, float* rstd, int rows, int columns) {
  forward_kernel<<<rows, block_size>>>(x, weight, bias, y, mean, rstd, columns);
}

void layer_norm_backward(const float* dy, const float* x, const float* weight, const float* mean,
                         const float* rstd, float* dx, float* dweight, float* dbias, int rows,
                         int columns) {
  // TODO: dx needs sums along each row; dweight and dbias need sums down each column.
}
