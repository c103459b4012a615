// What lesson 18 is timed against.

#include <cub/device/device_scan.cuh>

/// The scratch memory is allocated by the first call, which is not timed.
void cub_scan(const unsigned* in, unsigned* out, int n) {
  static void* scratch = nullptr;
  std::size_t size = 0;
  cub::DeviceScan::InclusiveSum(nullptr, size, in, out, n);
  if (scratch == nullptr) cudaMalloc(&scratch, size);
  cub::DeviceScan::InclusiveSum(scratch, size, in, out, n);
}
