// The smallest tile that the budget allows: 16 queries, a warp for each. A lane scores one key of
// the tile, and keeps two elements of the output. Later keys are masked, and no tile is skipped.

#include "exercise.hpp"

constexpr int queries = 16, keys = 32;

__global__ void attend(const float* q, const float* k, const float* v, float* out, int length) {
  __shared__ float qs[queries][head_size], ks[keys][head_size + 1], vs[keys][head_size];
  const size_t head = size_t{blockIdx.y} * length * head_size;
  const int lane = threadIdx.x, warp = threadIdx.y, i = blockIdx.x * queries + warp;
  for (int d = lane; d < head_size; d += 32)
    qs[warp][d] = i < length ? q[head + i * head_size + d] : 0.0f;

  float largest = -1e30f, sum = 0.0f, low = 0.0f, high = 0.0f;
  for (int first = 0; first < length; first += keys) {
    __syncthreads();
    for (int j = warp; j < keys; j += queries)
      for (int d = lane; d < head_size; d += 32) {
        ks[j][d] = first + j < length ? k[head + (first + j) * head_size + d] : 0.0f;
        vs[j][d] = first + j < length ? v[head + (first + j) * head_size + d] : 0.0f;
      }
    __syncthreads();

    float score = 0.0f;
    for (int d = 0; d < head_size; ++d) score += qs[warp][d] * ks[lane][d];
    score = first + lane <= i ? 0.125f * score : -1e30f;
    float raised = fmaxf(largest, score);
    for (int step = 16; step > 0; step /= 2)
      raised = fmaxf(raised, __shfl_xor_sync(~0u, raised, step));
    const float shrink = __expf(largest - raised), own = __expf(score - raised);
    largest = raised;
    sum *= shrink;
    low *= shrink;
    high *= shrink;
    for (int j = 0; j < keys; ++j) {
      const float weight = __shfl_sync(~0u, own, j);
      sum += weight;
      low += weight * vs[j][lane];
      high += weight * vs[j][lane + 32];
    }
  }
  if (i >= length) return;
  out[head + i * head_size + lane] = low / sum;
  out[head + i * head_size + lane + 32] = high / sum;
}

void attention(const float* q, const float* k, const float* v, float* out, int heads, int length) {
  attend<<<dim3((length + queries - 1) / queries, heads), dim3(32, queries)>>>(q, k, v, out,
                                                                               length);
}
