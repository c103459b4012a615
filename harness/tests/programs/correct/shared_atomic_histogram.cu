// expect: clean
// Byte histogram privatized in shared memory with atomics and merged with global atomics.
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>

#define BINS 256
#define CHECK(call)                                     \
  do {                                                  \
    cudaError_t e = (call);                             \
    if (e != cudaSuccess) {                             \
      printf("%s: %s\n", #call, cudaGetErrorString(e)); \
      exit(1);                                          \
    }                                                   \
  } while (0)

__global__ void histogram(const unsigned char* text, long size, unsigned int* bins) {
  __shared__ unsigned int local[BINS];
  for (int b = threadIdx.x; b < BINS; b += blockDim.x) local[b] = 0u;
  __syncthreads();

  long i = threadIdx.x + blockIdx.x * blockDim.x;
  while (i < size) {
    atomicAdd(&local[text[i]], 1u);
    i += blockDim.x * gridDim.x;
  }
  __syncthreads();

  for (int b = threadIdx.x; b < BINS; b += blockDim.x)
    if (local[b] > 0) atomicAdd(&bins[b], local[b]);
}

int main(void) {
  const long size = 5003;
  static unsigned char text[size];
  unsigned int want[BINS] = {0}, got[BINS];
  unsigned int seed = 7;
  for (long i = 0; i < size; i++) {
    seed = seed * 1664525u + 1013904223u;
    text[i] = (i % 3 == 0) ? 'e' : (unsigned char)(seed >> 24);
    want[text[i]]++;
  }
  unsigned char* dev_text;
  unsigned int* dev_bins;
  CHECK(cudaSetDevice(0));
  CHECK(cudaMalloc((void**)&dev_text, size));
  CHECK(cudaMalloc((void**)&dev_bins, sizeof(got)));
  CHECK(cudaMemcpy(dev_text, text, size, cudaMemcpyHostToDevice));
  CHECK(cudaMemset(dev_bins, 0, sizeof(got)));
  histogram<<<6, 96>>>(dev_text, size, dev_bins);
  CHECK(cudaPeekAtLastError());
  CHECK(cudaMemcpy(got, dev_bins, sizeof(got), cudaMemcpyDeviceToHost));
  CHECK(cudaFree(dev_text));
  CHECK(cudaFree(dev_bins));
  CHECK(cudaDeviceReset());
  for (int b = 0; b < BINS; b++) {
    if (got[b] != want[b]) {
      printf("bin %d holds %u, expected %u\n", b, got[b], want[b]);
      return 1;
    }
  }
  printf("ok\n");
  return 0;
}
