// What lesson 19 is timed against.

#include <cub/device/device_select.cuh>

struct IsAbove {
  float threshold;

  __device__ bool operator()(float value) const { return value > threshold; }
};

/// The scratch memory is allocated by the first call, which is not timed.
void cub_select(const float* in, float* out, int* kept, int n, float threshold) {
  static void* scratch = nullptr;
  std::size_t size = 0;
  cub::DeviceSelect::If(nullptr, size, in, out, kept, n, IsAbove{threshold});
  if (scratch == nullptr) cudaMalloc(&scratch, size);
  cub::DeviceSelect::If(scratch, size, in, out, kept, n, IsAbove{threshold});
}
