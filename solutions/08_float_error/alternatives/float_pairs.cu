// No doubles: each partial sum is a float and the rounding error that it has lost so far. One
// kernel, a tree in shared memory, serves both levels.

#include "exercise.hpp"

namespace {

constexpr int threads = 128;

struct Pair {
  float sum, lost;
};

/// Knuth's two-sum: `sum + lost` is exactly a + b, whichever is larger.
__device__ Pair two_sum(float a, float b) {
  const float sum = a + b;
  const float from_b = sum - a;
  return {sum, (a - (sum - from_b)) + (b - from_b)};
}

__device__ Pair add(Pair a, Pair b) {
  const Pair high = two_sum(a.sum, b.sum);
  return two_sum(high.sum, high.lost + (a.lost + b.lost));
}

__device__ Pair add(Pair a, float b) { return add(a, Pair{b, 0.0f}); }

template <class Term>
__global__ void reduce(const Term* terms, Pair* totals, int n) {
  __shared__ Pair tree[threads];
  const int t = threadIdx.x;
  Pair mine{0.0f, 0.0f};
  for (int i = blockIdx.x * threads + t; i < n; i += gridDim.x * threads)
    mine = add(mine, terms[i]);
  tree[t] = mine;
  for (int half = threads / 2; half > 0; half /= 2) {
    __syncthreads();  // This level reads what the last one stored.
    if (t < half) tree[t] = add(tree[t], tree[t + half]);
  }
  if (t == 0) totals[blockIdx.x] = tree[0];
}

}  // namespace

void accurate_sum(const float* x, float* result, int n) {
  const int blocks = n < (1 << 21) ? n / 1024 + 1 : 2048;
  Pair* totals = nullptr;
  cudaMalloc(&totals, (blocks + 1) * sizeof(Pair));
  reduce<<<blocks, threads>>>(x, totals, n);
  reduce<<<1, threads>>>(totals, totals + blocks, blocks);
  cudaMemcpy(result, &totals[blocks].sum, sizeof(float), cudaMemcpyDeviceToDevice);
  cudaFree(totals);
}
