// Newton's third law: one distance serves both bodies of a pair, so each pair is visited once.
// A block is one warp. It holds a group of bodies in registers and meets a run of sources.
#include "exercise.hpp"

constexpr int warp = 32;
constexpr int per_thread = 9;  // Bodies in each thread's registers. Found by measuring.
constexpr int group = warp * per_thread;
constexpr int most_runs = 256;  // The sources are cut into this many runs, along blockIdx.y.

/// rsqrtf without its three instructions for denormal input, which softening rules out.
__device__ __forceinline__ float rsqrt_normal(float value) {
  float result;
  asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(value));
  return result;
}

/// Adds the source's pull to `pull`, and the body's pull on the source to `reaction`.
__device__ __forceinline__ void interact(const float4& body, float3& pull, const float4& source,
                                         float3& reaction, float softening_squared) {
  const float dx = source.x - body.x, dy = source.y - body.y, dz = source.z - body.z;
  const float inverse = rsqrt_normal(softening_squared + dx * dx + dy * dy + dz * dz);
  const float cubed = inverse * inverse * inverse;
  const float forward = source.w * cubed, backward = body.w * cubed;
  pull.x += forward * dx;
  reaction.x -= backward * dx;
  pull.y += forward * dy;
  reaction.y -= backward * dy;
  pull.z += forward * dz;
  reaction.z -= backward * dz;
}

__device__ __forceinline__ float3 from_next_lane(float3 value) {
  const int next = (threadIdx.x + 1) % warp;
  return make_float3(__shfl_sync(~0u, value.x, next), __shfl_sync(~0u, value.y, next),
                     __shfl_sync(~0u, value.z, next));
}

__device__ __forceinline__ void add_to(float4* total, float3 value) {
  atomicAdd(&total->x, value.x);
  atomicAdd(&total->y, value.y);
  atomicAdd(&total->z, value.z);
}

/// Adds to `accelerations`. Launch with one warp per block; `run` is a multiple of the warp.
/// The 1 tells the compiler that it need not save registers to make room for more blocks.
__global__ void __launch_bounds__(warp, 1)
    gravity_kernel(const float4* __restrict__ bodies, float4* accelerations, int n, int run,
                   float softening_squared) {
  __shared__ float4 sources[2 * warp];  // The tile twice over, so that lane + step needs no wrap.
  const int lane = threadIdx.x, first = blockIdx.x * group;
  const float4 massless = {};

  // Sources before this group meet it in their own group's blocks.
  const int begin = max(int(blockIdx.y) * run, first), end = min(int(blockIdx.y + 1) * run, n);
  if (begin >= end) return;

  float4 own[per_thread];
  float3 pull[per_thread] = {};
#pragma unroll
  for (int b = 0; b < per_thread; ++b) {
    const int i = first + b * warp + lane;
    own[b] = i < n ? bodies[i] : massless;
  }

  for (int start = begin; start < end; start += warp) {
    const int j = start + lane;
    sources[lane] = sources[lane + warp] = j < n ? bodies[j] : massless;
    __syncwarp();  // Below, lanes read sources that other lanes staged.

    // At each step every lane has another source, and that source's reaction travels with it.
    // After a full turn the reaction on source j is back in the lane that loaded j.
    float3 reaction = {};
#pragma unroll 1
    for (int step = 0; step < warp; ++step) {
      const float4 source = sources[lane + step];
#pragma unroll
      for (int b = 0; b < per_thread; ++b)
        interact(own[b], pull[b], source, reaction, softening_squared);
      reaction = from_next_lane(reaction);
    }
    // Within the group a pair comes up from both ends, so its reaction is a pull already.
    if (j >= first + group && j < n) add_to(accelerations + j, reaction);
    __syncwarp();  // The next tile overwrites this one.
  }

#pragma unroll
  for (int b = 0; b < per_thread; ++b) {
    const int i = first + b * warp + lane;
    if (i < n) add_to(accelerations + i, pull[b]);
  }
}

static int ceil_div(int a, int b) { return (a + b - 1) / b; }

void gravity(const float4* bodies, float4* accelerations, int n, float softening_squared) {
  cudaMemsetAsync(accelerations, 0, n * sizeof(float4));
  const int run = warp * ceil_div(n, warp * most_runs);
  const dim3 grid(ceil_div(n, group), ceil_div(n, run));
  gravity_kernel<<<grid, warp>>>(bodies, accelerations, n, run, softening_squared);
}
