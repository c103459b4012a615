// A whole warp shares each body. Its lanes split the tile, which is stored one array a field,
// and shuffles add up their partial sums. The last tile is cut short instead of filled.
#include "exercise.hpp"

constexpr int warps = 8, threads = 32 * warps;

__device__ float warp_sum(float value) {
  for (int offset = 16; offset > 0; offset /= 2) value += __shfl_xor_sync(~0u, value, offset);
  return value;
}

__global__ void pull_by_warps(const float4* bodies, float4* out, int n, float softening_squared) {
  __shared__ float xs[threads], ys[threads], zs[threads], masses[threads];
  const int lane = threadIdx.x % 32, i = blockIdx.x * warps + threadIdx.x / 32;
  const float4 me = bodies[min(i, n - 1)];
  float ax = 0.0f, ay = 0.0f, az = 0.0f;

  for (int start = 0; start < n; start += threads) {
    const int count = min(threads, n - start), slot = threadIdx.x;
    if (slot < count) {
      const float4 other = bodies[start + slot];
      xs[slot] = other.x, ys[slot] = other.y, zs[slot] = other.z, masses[slot] = other.w;
    }
    __syncthreads();  // The tile is complete.
    for (int s = lane; s < count; s += 32) {
      const float dx = xs[s] - me.x, dy = ys[s] - me.y, dz = zs[s] - me.z;
      const float squared = dx * dx + dy * dy + dz * dz + softening_squared;
      const float strength = masses[s] / (squared * sqrtf(squared));
      ax += strength * dx, ay += strength * dy, az += strength * dz;
    }
    __syncthreads();  // The tile is free again.
  }

  const float4 total = {warp_sum(ax), warp_sum(ay), warp_sum(az), 0.0f};
  if (lane == 0 && i < n) out[i] = total;
}

void gravity(const float4* bodies, float4* accelerations, int n, float softening_squared) {
  pull_by_warps<<<(n + warps - 1) / warps, threads>>>(bodies, accelerations, n, softening_squared);
}
