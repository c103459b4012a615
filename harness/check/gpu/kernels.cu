#include "kernels.hpp"

namespace kata::detail::gpu {
namespace {

constexpr int block_size = 512;  // Divides every card's threads per multiprocessor.
constexpr int chains = 8, chain_length = 1 << 15;

int resident_blocks() {
  int sms = 0, threads = 0;
  cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0);
  cudaDeviceGetAttribute(&threads, cudaDevAttrMaxThreadsPerMultiProcessor, 0);
  return sms * (threads / block_size);
}

__device__ long long nanoseconds() {
  long long now = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}

__global__ void hold_kernel(int microseconds, float* clock_mhz) {
  if (threadIdx.x == 0) {
    const long long start = nanoseconds(), first_cycle = clock64();
    long long elapsed = 0;
    while (elapsed < microseconds * 1000LL) elapsed = nanoseconds() - start;
    if (blockIdx.x == 0) *clock_mhz = 1000.0f * (clock64() - first_cycle) / elapsed;
  }
  __syncthreads();  // Keeps the other warps in their slots.
}

__global__ void fma_kernel(float factor, float* sink) {
  float values[chains];
  for (int i = 0; i < chains; ++i) values[i] = threadIdx.x + i;
#pragma unroll 32
  for (int step = 0; step < chain_length; ++step)
    for (float& value : values) value = fmaf(value, factor, 1.0f);
  for (const float value : values)
    if (value < 0) *sink = value;  // Never, but the compiler cannot know.
}

}  // namespace

void hold_device(int microseconds, float* clock_mhz) {
  hold_kernel<<<resident_blocks(), block_size>>>(microseconds, clock_mhz);
}

double run_fma_chains(float* sink) {
  const int blocks = resident_blocks();
  fma_kernel<<<blocks, block_size>>>(0.5f, sink);
  return 2.0 * chains * chain_length * blocks * block_size;
}

}  // namespace kata::detail::gpu
