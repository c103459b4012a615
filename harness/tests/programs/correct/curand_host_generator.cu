// The host API's number i is the first of subsequence i, as a kernel would draw it.
#include <curand.h>
#include <curand_kernel.h>

#include <cstdio>

constexpr int count = 8, seed = 1234;

__global__ void count_matches(const float* drawn, int* matches) {
  curandState state;
  curand_init(seed, threadIdx.x, 0, &state);
  if (curand_uniform(&state) == drawn[threadIdx.x]) atomicAdd(matches, 1);
}

int main() {
  float* drawn;
  int* matches;
  cudaMalloc(&drawn, count * sizeof(float));
  cudaMallocManaged(&matches, sizeof(int));
  *matches = 0;
  curandGenerator_t generator;
  curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT);
  curandSetPseudoRandomGeneratorSeed(generator, seed);
  curandGenerateUniform(generator, drawn, count);
  count_matches<<<1, count>>>(drawn, matches);
  cudaDeviceSynchronize();
  curandDestroyGenerator(generator);
  puts(*matches == count ? "ok" : "wrong");
}
