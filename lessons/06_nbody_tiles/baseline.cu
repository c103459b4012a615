// What lesson 6 is timed against: the stub as it was before you edited it.

namespace {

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

}  // namespace

void untiled_gravity(const float4* bodies, float4* accelerations, int n, float softening_squared) {
  const int threads = 64;
  gravity_kernel<<<(n + threads - 1) / threads, threads>>>(bodies, accelerations, n,
                                                           softening_squared);
}
