// expect: clean
// The occupancy API and device properties size two launches of a grid-stride loop.
#include <algorithm>
#include <cstdio>
#include <vector>

__global__ void step(unsigned* data, size_t n) {
  size_t stride = (size_t)gridDim.x * blockDim.x;
  for (size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x; i < n; i += stride)
    data[i] = data[i] * 3u + (unsigned)i;
}

int main() {
  const size_t n = 9001;
  const int maxThreads = 4096;  // keeps the launches small on any device
  std::vector<unsigned> h(n, 5u);
  unsigned* data;
  cudaMalloc(&data, n * sizeof(unsigned));
  cudaMemcpy(data, h.data(), n * sizeof(unsigned), cudaMemcpyDefault);

  int minGrid = 0, block = 0, blocksPerSm = 0;
  cudaDeviceProp prop;
  cudaGetDeviceProperties(&prop, 0);
  cudaOccupancyMaxPotentialBlockSize(&minGrid, &block, step, 0, 0);
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocksPerSm, step, 128, 0);
  if (minGrid < 1 || block < 1 || block > prop.maxThreadsPerBlock || blocksPerSm < 1 ||
      blocksPerSm * 128 > prop.maxThreadsPerMultiProcessor) {
    printf("odd occupancy: grid %d, block %d, blocks per SM %d\n", minGrid, block, blocksPerSm);
    return 1;
  }
  step<<<std::min(minGrid, maxThreads / block), block>>>(data, n);
  step<<<std::min(blocksPerSm * prop.multiProcessorCount, maxThreads / 128), 128>>>(data, n);
  cudaMemcpy(h.data(), data, n * sizeof(unsigned), cudaMemcpyDefault);
  cudaFree(data);

  for (unsigned i = 0; i < n; i++) {
    unsigned want = (5u * 3u + i) * 3u + i;
    if (h[i] != want) {
      printf("data[%u] is %u, expected %u\n", i, h[i], want);
      return 1;
    }
  }
  printf("ok\n");
  return 0;
}
