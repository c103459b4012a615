// expect: clean
// Cooperative groups with 32- and 8-thread tiles, cg::reduce, tile shuffles and a coalesced group.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <algorithm>
#include <cstdio>
#include <vector>

namespace cg = cooperative_groups;

__global__ void stats(const int* in, float* blockSums, int* maxOf8, int* evens) {
  __shared__ float warpSums[4];
  cg::thread_block block = cg::this_thread_block();
  cg::thread_block_tile<32> warp = cg::tiled_partition<32>(block);
  auto eight = cg::tiled_partition<8>(warp);
  int i = block.group_index().x * block.size() + block.thread_rank();
  int v = in[i];

  float sum = cg::reduce(warp, (float)v, cg::plus<float>());
  if (warp.thread_rank() == 0) warpSums[warp.meta_group_rank()] = sum;
  int best = cg::reduce(eight, v, cg::greater<int>());
  if (eight.thread_rank() == 0) maxOf8[i / 8] = best;
  if (v % 2 == 0) {
    cg::coalesced_group active = cg::coalesced_threads();
    if (active.thread_rank() == 0) atomicAdd(evens, (int)active.size());
  }
  block.sync();

  auto four = cg::tiled_partition<4>(block);
  if (four.meta_group_rank() == 0) {
    float s = warpSums[four.thread_rank()];
    for (int d = four.size() / 2; d > 0; d /= 2) s += four.shfl_down(s, d);
    if (four.thread_rank() == 0) blockSums[blockIdx.x] = s;
  }
}

int main() {
  const int blocks = 3, n = blocks * 128;
  std::vector<int> h(n), wantMax(n / 8, 0), gotMax(n / 8);
  std::vector<float> wantSum(blocks, 0.0f), gotSum(blocks);
  int wantEvens = 0, gotEvens = -1;
  for (int i = 0; i < n; ++i) {
    h[i] = (i * 29) % 113;
    wantSum[i / 128] += h[i];
    wantMax[i / 8] = std::max(wantMax[i / 8], h[i]);
    wantEvens += h[i] % 2 == 0;
  }
  int *in, *maxOf8, *evens;
  float* sums;
  cudaMalloc(&in, n * sizeof(int));
  cudaMalloc(&maxOf8, n / 8 * sizeof(int));
  cudaMalloc(&evens, sizeof(int));
  cudaMalloc(&sums, blocks * sizeof(float));
  cudaMemcpy(in, h.data(), n * sizeof(int), cudaMemcpyHostToDevice);
  cudaMemset(evens, 0, sizeof(int));
  stats<<<blocks, 128>>>(in, sums, maxOf8, evens);
  cudaMemcpy(gotSum.data(), sums, blocks * sizeof(float), cudaMemcpyDeviceToHost);
  cudaMemcpy(gotMax.data(), maxOf8, n / 8 * sizeof(int), cudaMemcpyDeviceToHost);
  cudaMemcpy(&gotEvens, evens, sizeof(int), cudaMemcpyDeviceToHost);
  cudaFree(in);
  cudaFree(maxOf8);
  cudaFree(evens);
  cudaFree(sums);
  if (gotSum != wantSum || gotMax != wantMax || gotEvens != wantEvens) {
    printf("sums match: %d, maxima match: %d, evens %d of %d\n", gotSum == wantSum,
           gotMax == wantMax, gotEvens, wantEvens);
    return 1;
  }
  printf("ok\n");
  return 0;
}
