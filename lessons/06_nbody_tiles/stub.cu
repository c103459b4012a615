// Lesson 6: all-pairs gravity. This version is right, and wasteful.
//
// TODO 1: with one thread a body, stage the sources through shared memory a tile at a time.
//         Any n must work.
// TODO 2: give each body several threads along threadIdx.y. Each sums its own part of every
//         tile, and at the end one of them adds up the parts.
#include "exercise.hpp"

/// Adds the pull of `source` on `body` to `sum`: 20 flops, by the customary count.
__device__ void add_pull(float3& sum, float4 body, float4 source, float softening_squared) {
  const float dx = source.x - body.x, dy = source.y - body.y, dz = source.z - body.z;
  const float inverse = rsqrtf(softening_squared + dx * dx + dy * dy + dz * dz);
  const float strength = source.w * inverse * inverse * inverse;
  sum.x += strength * dx;
  sum.y += strength * dy;
  sum.z += strength * dz;
}

__global__ void gravity_kernel(const float4* bodies, float4* accelerations, int n,
                               float softening_squared) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;

  // Correct, but every thread loads every body for itself.
  const float4 body = bodies[i];
  float3 sum = {};
  for (int j = 0; j < n; ++j) add_pull(sum, body, bodies[j], softening_squared);
  accelerations[i] = make_float4(sum.x, sum.y, sum.z, 0.0f);
}

void gravity(const float4* bodies, float4* accelerations, int n, float softening_squared) {
  const int threads = 64;
  gravity_kernel<<<(n + threads - 1) / threads, threads>>>(bodies, accelerations, n,
                                                           softening_squared);
}
