// Runs about as many instructions as its second argument says, and prints the seconds that this
// took and the process's peak memory in KiB. They are in one thread's loop, or in many blocks.
#include <sys/resource.h>

#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <string>

// As nvcc -G writes the loop, one turn takes more instructions than this.
constexpr long turn_instructions = 12;

__global__ void churn(unsigned* out, int turns) {
  unsigned value = threadIdx.x;
  for (int turn = 0; turn < turns; ++turn) {
    value = value * 3 + turn;
  }
  out[blockIdx.x * blockDim.x + threadIdx.x] = value;
}

int main(int, char** argv) {
  const long turns = std::atol(argv[2]) / turn_instructions;
  const int blocks = std::string(argv[1]) == "loop" ? 1 : 1000;
  unsigned* out = nullptr;
  cudaMalloc(&out, blocks * 32 * sizeof(unsigned));
  churn<<<blocks, 32>>>(out, static_cast<int>(turns / blocks));
  cudaDeviceSynchronize();
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  std::printf("%f %ld\n", 1.0 * std::clock() / CLOCKS_PER_SEC, usage.ru_maxrss);
}
