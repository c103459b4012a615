// A warp for each row. Forward keeps a running mean and spread, and merges the lanes' as lesson 24
// merged summaries. Backward walks each whole column with one thread, and so needs no atomics.

#include "exercise.hpp"

struct Moments {
  float count, mean, spread;  // spread is the sum of squared distances from the mean.
};

__device__ Moments merge(Moments a, Moments b) {
  if (b.count == 0.0f) return a;
  const float count = a.count + b.count, gap = b.mean - a.mean, share = b.count / count;
  return {count, a.mean + gap * share, a.spread + b.spread + gap * gap * a.count * share};
}

__global__ void forward(const float* x, const float* weight, const float* bias, float* y,
                        float* mean, float* rstd, int columns) {
  __shared__ float row[max_columns];
  const size_t start = size_t{blockIdx.x} * columns;
  Moments m = {};
  for (int c = threadIdx.x; c < columns; c += 32) {
    row[c] = x[start + c];
    m = merge(m, {1.0f, row[c], 0.0f});
  }
  for (int step = 16; step > 0; step /= 2)
    m = merge(m, {__shfl_down_sync(~0u, m.count, step), __shfl_down_sync(~0u, m.mean, step),
                  __shfl_down_sync(~0u, m.spread, step)});
  const float scale = 1.0f / sqrtf(__shfl_sync(~0u, m.spread, 0) / columns + epsilon);
  const float shift = -__shfl_sync(~0u, m.mean, 0) * scale;
  for (int c = threadIdx.x; c < columns; c += 32)
    y[start + c] = (row[c] * scale + shift) * weight[c] + bias[c];
  if (threadIdx.x == 0) {
    mean[blockIdx.x] = m.mean;
    rstd[blockIdx.x] = scale;
  }
}

void layer_norm_forward(const float* x, const float* weight, const float* bias, float* y,
                        float* mean, float* rstd, int rows, int columns) {
  forward<<<rows, 32>>>(x, weight, bias, y, mean, rstd, columns);
}

__global__ void along_rows(const float* dy, const float* x, const float* weight, const float* mean,
                           const float* rstd, float* dx, int columns) {
  const size_t start = size_t{blockIdx.x} * columns;
  const float m = mean[blockIdx.x], r = rstd[blockIdx.x];
  float first = 0.0f, second = 0.0f;
  for (int c = threadIdx.x; c < columns; c += 32) {
    first += dy[start + c] * weight[c];
    second += dy[start + c] * weight[c] * (x[start + c] - m);
  }
  for (int step = 16; step > 0; step /= 2) {
    first += __shfl_xor_sync(~0u, first, step);
    second += __shfl_xor_sync(~0u, second, step);
  }
  for (int c = threadIdx.x; c < columns; c += 32) {
    const float correction = first + (x[start + c] - m) * r * r * second;
    dx[start + c] = r / columns * (columns * dy[start + c] * weight[c] - correction);
  }
}

__global__ void down_columns(const float* dy, const float* x, const float* mean, const float* rstd,
                             float* dweight, float* dbias, int rows, int columns) {
  const int c = blockIdx.x * blockDim.x + threadIdx.x;
  if (c >= columns) return;
  double w = 0, b = 0;
  for (int r = 0; r < rows; ++r) {
    w += dy[r * columns + c] * (x[r * columns + c] - mean[r]) * rstd[r];
    b += dy[r * columns + c];
  }
  dweight[c] = w;
  dbias[c] = b;
}

void layer_norm_backward(const float* dy, const float* x, const float* weight, const float* mean,
                         const float* rstd, float* dx, float* dweight, float* dbias, int rows,
                         int columns) {
  along_rows<<<rows, 32>>>(dy, x, weight, mean, rstd, dx, columns);
  down_columns<<<(columns + 63) / 64, 64>>>(dy, x, mean, rstd, dweight, dbias, rows, columns);
}
