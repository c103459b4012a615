// expect: clean
// Different warps and blocks write neighbouring bytes and shorts of one word, later read as words.
#include <cstdint>
#include <cstdio>

constexpr int THREADS = 128, BLOCKS = 3, N = THREADS * BLOCKS;

__global__ void scatter(uint8_t* bytes, int16_t* shorts, uint32_t* words) {
  __shared__ union {
    uchar4 quads[THREADS / 4];
    uint8_t single[THREADS];
  } staged;
  __shared__ int16_t halves[THREADS];
  int t = threadIdx.x;
  int slot = (t % 32) * 4 + t / 32;  // the four bytes of a word belong to four warps
  staged.single[slot] = (uint8_t)(slot + blockIdx.x);
  halves[slot] = (int16_t)(-100 * slot);
  __syncthreads();

  int g = t * BLOCKS + blockIdx.x;  // neighbours in global memory belong to different blocks
  bytes[g] = staged.single[t];
  shorts[g] = halves[t];
  if (t < THREADS / 4) {
    uchar4 q = staged.quads[t];
    words[blockIdx.x * (THREADS / 4) + t] = q.x | q.y << 8 | q.z << 16 | (uint32_t)q.w << 24;
  }
}

int main() {
  uint8_t *dBytes, bytes[N];
  int16_t *dShorts, shorts[N];
  uint32_t *dWords, words[N / 4];
  cudaMalloc(&dBytes, sizeof bytes);
  cudaMalloc(&dShorts, sizeof shorts);
  cudaMalloc(&dWords, sizeof words);
  scatter<<<BLOCKS, THREADS>>>(dBytes, dShorts, dWords);
  cudaMemcpy(bytes, dBytes, sizeof bytes, cudaMemcpyDeviceToHost);
  cudaMemcpy(shorts, dShorts, sizeof shorts, cudaMemcpyDeviceToHost);
  cudaMemcpy(words, dWords, sizeof words, cudaMemcpyDeviceToHost);
  cudaFree(dBytes);
  cudaFree(dShorts);
  cudaFree(dWords);
  for (int g = 0; g < N; ++g) {
    int t = g / BLOCKS, b = g % BLOCKS;
    int packed = (words[b * (THREADS / 4) + t / 4] >> (8 * (t % 4))) & 0xff;
    if (bytes[g] != t + b || shorts[g] != -100 * t || packed != t + b) {
      printf("element %d: byte %d, short %d, packed %d\n", g, bytes[g], shorts[g], packed);
      return 1;
    }
  }
  printf("ok\n");
  return 0;
}
