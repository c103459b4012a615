// A kernel of one warp fills named rows, with one value from each lane; the host prints them.
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>

struct Row {
  char name[96];
  std::uint64_t values[32];
};

struct Rows {
  Row* next;
  const char* group = nullptr;  ///< Put before each name.

  template <class T>
  __device__ void add(const char* name, T value) {
    std::uint64_t bits = 0;
    memcpy(&bits, &value, sizeof value);
    add_bits(name, bits);
  }

  /// Inlined, its loops would be unrolled for every row, and take most of the compile's time.
  __device__ __noinline__ void add_bits(const char* name, std::uint64_t bits) {
    next->values[threadIdx.x] = bits;
    if (threadIdx.x == 0) {
      char* end = next->name;
      for (const char* from = group; from && *from;) *end++ = *from++;
      for (const char* from = name; *from;) *end++ = *from++;
    }
    ++next;
  }
};

#define ROW(...) rows.add(#__VA_ARGS__, __VA_ARGS__)

/// A hash, which stands in for seeded random numbers.
__device__ inline unsigned scramble(unsigned x) {
  x = (x + 0x9e3779b9u) * 0x85ebca6bu;
  x = (x ^ x >> 15) * 0xc2b2ae35u;
  return x ^ x >> 13;
}

/// Runs a kernel, which also gets some global memory to work in.
inline void print_rows(void (*kernel)(Rows, void*)) {
  constexpr int most_rows = 2048;
  static Row rows[most_rows];
  Row* on_device;
  void* scratch;
  cudaMalloc(&on_device, sizeof rows);
  cudaMemset(on_device, 0, sizeof rows);
  cudaMalloc(&scratch, 1 << 16);
  kernel<<<1, 32>>>(Rows{on_device}, scratch);
  if (cudaMemcpy(rows, on_device, sizeof rows, cudaMemcpyDeviceToHost) != cudaSuccess) {
    std::printf("failed: %s\n", cudaGetErrorString(cudaGetLastError()));
    std::exit(1);
  }
  for (const Row* row = rows; row->name[0] != 0; ++row) {
    std::printf("%s:", row->name);
    for (const unsigned long long value : row->values) std::printf(" %llx", value);
    std::printf("\n");
  }
  cudaFree(scratch);
  cudaFree(on_device);
}
