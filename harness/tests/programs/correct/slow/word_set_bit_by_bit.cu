// Sets or clears each of the 32 bits of a word that starts unset, so all of it is defined.
#include <cuda_runtime.h>
#include <cstdio>

__global__ void pack(unsigned* words) {
  int t = threadIdx.x;
  for (int bit = 0; bit < 32; bit++) {
    if ((bit + t) % 2)
      words[t] |= 1u << bit;
    else
      words[t] &= ~(1u << bit);
  }
}

int main() {
  unsigned *d_words, words[8];
  cudaMalloc(&d_words, sizeof words);
  pack<<<1, 8>>>(d_words);
  cudaMemcpy(words, d_words, sizeof words, cudaMemcpyDeviceToHost);
  bool wrong = false;
  for (int t = 0; t < 8; t++) wrong |= words[t] != (t % 2 ? 0x55555555u : 0xaaaaaaaau);
  puts(wrong ? "wrong" : "ok");
  return wrong ? 1 : 0;
}
