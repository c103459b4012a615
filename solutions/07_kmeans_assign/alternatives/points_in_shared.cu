// The points wait in shared memory instead of registers, so dims can stay a run-time number.
// Centres come straight from global memory, and a second kernel counts the changes by ballot.
#include <cfloat>

#include "exercise.hpp"

constexpr int block = 64;

__global__ void label_points(const float* points, const float* centres, int* labels, int n, int k,
                             int dims) {
  extern __shared__ float parked[];  // dims x block. A thread uses only its own column: no barrier.
  float* mine = parked + threadIdx.x;
  for (int i = blockIdx.x * block + threadIdx.x; i < n; i += gridDim.x * block) {
    for (int d = 0; d < dims; ++d) mine[d * block] = points[d * n + i];
    float best = FLT_MAX;
    int label = 0;
    for (int c = k - 1; c >= 0; --c) {
      float distance = 0.0f;
      for (int d = 0; d < dims; ++d) {
        const float step = centres[c * dims + d] - mine[d * block];
        distance = fmaf(step, step, distance);
      }
      label = distance < best ? c : label;
      best = fminf(best, distance);
    }
    labels[i] = label;
  }
}

__global__ void count_changes(const int* previous, const int* labels, int* changed, int n) {
  const int i = blockIdx.x * block + threadIdx.x;
  const unsigned votes = __ballot_sync(~0u, i < n && labels[i] != previous[i]);
  if (threadIdx.x % 32 == 0) atomicAdd(changed, __popc(votes));
}

void assign(const float* points, const float* centres, const int* previous, int* labels,
            int* changed, int n, int k, int dims) {
  const int blocks = (n + block - 1) / block;
  cudaMemset(changed, 0, sizeof(int));
  label_points<<<(blocks + 1) / 2, block, dims * block * sizeof(float)>>>(points, centres, labels,
                                                                          n, k, dims);
  count_changes<<<blocks, block>>>(previous, labels, changed, n);
}
