// What lesson 17 is timed against.

#include <cub/device/device_histogram.cuh>

/// The scratch memory is allocated by the first call, which is not timed.
void cub_histogram(const unsigned char* bytes, unsigned* counts, int n) {
  static void* scratch = nullptr;
  std::size_t size = 0;
  cub::DeviceHistogram::HistogramEven(nullptr, size, bytes, counts, 257, 0, 256, n);
  if (scratch == nullptr) cudaMalloc(&scratch, size);
  cub::DeviceHistogram::HistogramEven(scratch, size, bytes, counts, 257, 0, 256, n);
}
