// What lesson 20 is timed against.

#include <cub/device/device_radix_sort.cuh>

/// The scratch memory is allocated by the first call, which is not timed.
void cub_sort(unsigned* keys, unsigned* spare, int n) {
  static void* scratch = nullptr;
  std::size_t size = 0;
  cub::DoubleBuffer<unsigned> buffers(keys, spare);
  cub::DeviceRadixSort::SortKeys(nullptr, size, buffers, n);
  if (scratch == nullptr) cudaMalloc(&scratch, size);
  cub::DeviceRadixSort::SortKeys(scratch, size, buffers, n);
}
