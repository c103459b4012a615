// expect: api-misuse.group-aborts
// A kernel that calls grid.sync() is started with <<<>>> instead of a cooperative launch.
#include <cooperative_groups.h>
#include <cuda_runtime.h>
#include <cstdio>

constexpr int BLOCKS = 4, THREADS = 32, N = BLOCKS * THREADS;

__global__ void rotate(int* first, int* second) {
  auto grid = cooperative_groups::this_grid();
  int i = grid.thread_rank();
  first[i] = i;
  grid.sync();  // <- here
  second[i] = first[(i + THREADS) % N];
}

int main() {
  int *d_first, *d_second, second[N];
  cudaMalloc(&d_first, sizeof second);
  cudaMalloc(&d_second, sizeof second);
  rotate<<<BLOCKS, THREADS>>>(d_first, d_second);  // <- here
  cudaMemcpy(second, d_second, sizeof second, cudaMemcpyDeviceToHost);
  bool wrong = false;
  for (int i = 0; i < N; i++) wrong |= second[i] != (i + THREADS) % N;
  puts(wrong ? "wrong" : "ok");
  return wrong ? 1 : 0;
}
