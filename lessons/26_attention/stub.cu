// Lesson 26: this attention is right, and stores every score on the way.
//
// Write it as one kernel that stores none: walk over the keys in tiles, and keep for each query a
// running maximum, a running sum and a running output.
//
// Budget: no length x length array, and each load of k and v serves at least 16 queries.
// Check your answer with `kata check 26`; if you are stuck, `kata hint`.

#include <cfloat>

#include "exercise.hpp"

/// One head. Block i fills row i of scores, length x length, up to the diagonal.
__global__ void score_kernel(const float* q, const float* k, float* scores, int length) {
  const int i = blockIdx.x;
  for (int j = threadIdx.x; j <= i; j += blockDim.x) {
    float dot = 0.0f;
    for (int d = 0; d < head_size; ++d) dot += q[i * head_size + d] * k[j * head_size + d];
    scores[i * length + j] = dot / 8;
  }
}

/// One head. Thread d of block i mixes element d of the values for query i.
__global__ void mix_kernel(const float* scores, const float* v, float* out, int length) {
  const int i = blockIdx.x, d = threadIdx.x;
  float largest = -FLT_MAX, sum = 0.0f, mixed = 0.0f;
  for (int j = 0; j <= i; ++j) largest = fmaxf(largest, scores[i * length + j]);
  for (int j = 0; j <= i; ++j) {
    const float weight = expf(scores[i * length + j] - largest);
    sum += weight;
    mixed += weight * v[j * head_size + d];
  }
  out[i * head_size + d] = mixed / sum;
}

void attention(const float* q, const float* k, const float* v, float* out, int heads, int length) {
  // TODO: at the longest length this is 1 GiB, for a head whose inputs take 12 MiB.
  float* scores = nullptr;
  cudaMalloc(&scores, sizeof(float) * length * length);
  for (int head = 0; head < heads; ++head) {
    const int start = head * length * head_size;
    score_kernel<<<length, 64>>>(q + start, k + start, scores, length);
    mix_kernel<<<length, head_size>>>(scores, v + start, out + start, length);
  }
  cudaFree(scores);
}
