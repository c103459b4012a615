// Lesson 26: a thread for each query. Keys and values pass through shared memory a tile at a time,
// and each score is used as soon as it is made.

#include <cfloat>

#include "exercise.hpp"

constexpr int tile = 64;  // Queries in a block, and keys in a tile.

/// Launch with `tile` threads for each block, queries along x and heads along y.
__global__ void attention_kernel(const float* q, const float* k, const float* v, float* out,
                                 int length) {
  __shared__ float keys[tile][head_size], values[tile][head_size];
  const int head = blockIdx.y * length * head_size;
  const int top = blockIdx.x * tile, i = top + threadIdx.x;
  const bool exists = i < length;  // A thread with no query still helps to fill the tiles.

  float query[head_size], mixed[head_size] = {}, largest = -FLT_MAX, sum = 0.0f;
  for (int d = 0; d < head_size; ++d) query[d] = exists ? q[head + i * head_size + d] / 8 : 0.0f;

  // No query of this block sees a tile past the diagonal.
  for (int first = 0; first <= top; first += tile) {
    const int count = min(tile, length - first);
    for (int cell = threadIdx.x; cell < count * head_size; cell += tile) {
      keys[cell / head_size][cell % head_size] = k[head + first * head_size + cell];
      values[cell / head_size][cell % head_size] = v[head + first * head_size + cell];
    }
    __syncthreads();  // The tiles are full.

    for (int j = 0; j < count && first + j <= i; ++j) {
      float score = 0.0f;
      for (int d = 0; d < head_size; ++d) score += query[d] * keys[j][d];
      if (score > largest) {
        const float shrink = expf(largest - score);
        sum *= shrink;
        for (float& element : mixed) element *= shrink;
        largest = score;
      }
      const float weight = expf(score - largest);
      sum += weight;
      for (int d = 0; d < head_size; ++d) mixed[d] += weight * values[j][d];
    }
    __syncthreads();  // All are done with these tiles before the next overwrite them.
  }

  if (!exists) return;
  for (int d = 0; d < head_size; ++d) out[head + i * head_size + d] = mixed[d] / sum;
}

void attention(const float* q, const float* k, const float* v, float* out, int heads, int length) {
  attention_kernel<<<dim3((length + tile - 1) / tile, heads), tile>>>(q, k, v, out, length);
}
