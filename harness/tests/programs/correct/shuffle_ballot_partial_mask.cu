// expect: clean
// Warp reductions under partial masks from __ballot_sync, for a ragged tail and for scattered
// lanes.
#include <cstdio>

__global__ void sum_ragged(const int* in, int* sum, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int lane = threadIdx.x & 31;
  unsigned mask = __ballot_sync(0xffffffff, i < n);
  if (i < n) {
    int live = __popc(mask);
    int v = in[i];
    for (int d = 16; d > 0; d >>= 1) {
      int other = __shfl_down_sync(mask, v, d);
      if (lane + d < live) v += other;  // what came from an absent lane is thrown away
    }
    if (lane == 0) atomicAdd(sum, v);
  }
}

__global__ void sum_odd(const int* in, int* sum, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int v = i < n ? in[i] : 0;
  unsigned mask = __ballot_sync(0xffffffff, v & 1);
  if (v & 1) {
    int total = 0;
    for (unsigned rest = mask; rest != 0; rest &= rest - 1)
      total += __shfl_sync(mask, v, __ffs(rest) - 1);
    int largest = __reduce_max_sync(mask, v);
    if ((threadIdx.x & 31) == __ffs(mask) - 1) {
      atomicAdd(&sum[0], total);
      atomicMax(&sum[1], largest);
    }
  }
}

int main() {
  const int n = 333;
  int h[n], want[3] = {0, 0, 0}, got[3] = {0, 0, 0};
  for (int i = 0; i < n; i++) {
    h[i] = (i * 37) % 101;
    want[0] += h[i];
    if (h[i] & 1) want[1] += h[i];
    if ((h[i] & 1) && h[i] > want[2]) want[2] = h[i];
  }
  int *in, *out;
  cudaMalloc((void**)&in, sizeof h);
  cudaMalloc((void**)&out, sizeof got);
  cudaMemcpy(in, h, sizeof h, cudaMemcpyHostToDevice);
  cudaMemset(out, 0, sizeof got);
  sum_ragged<<<3, 128>>>(in, out, n);
  sum_odd<<<3, 128>>>(in, out + 1, n);
  cudaMemcpy(got, out, sizeof got, cudaMemcpyDeviceToHost);
  cudaFree(in);
  cudaFree(out);
  for (int k = 0; k < 3; k++) {
    if (got[k] != want[k]) {
      printf("result %d is %d, expected %d\n", k, got[k], want[k]);
      return 1;
    }
  }
  puts("ok");
  return 0;
}
