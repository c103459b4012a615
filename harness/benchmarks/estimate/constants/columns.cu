// Stores of one word to each of many sectors, by whether L2 has the sector, and by when the rest of
// the sector follows.
#include "report.cuh"

/// Lanes go down a column. The block's warps have neighbouring columns.
template <bool Loads>
__global__ void columns(float* matrix, int n) {
  float* cell = matrix + thread_index() * n + blockIdx.y * blockDim.y + threadIdx.y;
  *cell = Loads ? *cell + 1 : 1;
}

int main() {
  Buffer<float> matrix(4096 * 4096);
  for (const int n : {1024, 1536, 2048, 2400, 4096})
    for (const int width : {1, 4, 8, 32})
      for (const Cache cache : {Cache::cold, Cache::warm})
        for (const bool loads : {false, true}) {
          const dim3 block(width == 1 ? 128 : 32, width), grid(n / block.x, n / block.y);
          const auto kernel = loads ? columns<true> : columns<false>;
          report(1e6 * net_microseconds(cache, [&] { kernel<<<grid, block>>>(matrix, n); }) /
                     (grid.x * block.x * n),
                 "ps", "%s of %d columns by %d %s", loads ? "update" : "store", n, width,
                 cache == Cache::cold ? "cold" : "warm");
        }
}
