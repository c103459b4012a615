// The work that simulator_speed.py times: `matmul N` or `saxpy N`. It prints the processor time
// that the simulator took over the kernel, and the memory that the whole process needed.

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <fstream>
#include <string>

constexpr int tile = 16;

/// a, b, c: n x n, row-major.
__global__ void tiled_matmul(const float* a, const float* b, float* c, int n) {
  __shared__ float a_tile[tile][tile], b_tile[tile][tile];
  const int x = threadIdx.x, y = threadIdx.y;
  const int row = blockIdx.y * tile + y, col = blockIdx.x * tile + x;
  float sum = 0;
  for (int start = 0; start < n; start += tile) {
    a_tile[y][x] = row < n && start + x < n ? a[row * n + start + x] : 0;
    b_tile[y][x] = col < n && start + y < n ? b[(start + y) * n + col] : 0;
    __syncthreads();  // The tiles are whole before anyone reads them.
    for (int i = 0; i < tile; ++i) sum += a_tile[y][i] * b_tile[i][x];
    __syncthreads();  // Everyone has read them before they are overwritten.
  }
  if (row < n && col < n) c[row * n + col] = sum;
}

__global__ void saxpy(const float* x, const float* y, float* out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = 2 * x[i] + y[i];
}

/// getrusage would count the memory of the process that started this one.
long peak_kib() {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word && word != "VmHWM:";) continue;
  long kib = 0;
  status >> kib;
  return kib;
}

int main(int, char** argv) {
  const bool is_matmul = std::strcmp(argv[1], "matmul") == 0;
  const int n = std::atoi(argv[2]);
  const std::size_t bytes = sizeof(float) * n * (is_matmul ? n : 1);
  float* arrays[3];
  for (float*& array : arrays) {
    cudaMalloc(&array, bytes);
    cudaMemset(array, 0x3f, bytes);  // About 0.75 in each float.
  }

  const std::clock_t start = std::clock();
  const int tiles = (n + tile - 1) / tile;
  if (is_matmul)
    tiled_matmul<<<dim3(tiles, tiles), dim3(tile, tile)>>>(arrays[0], arrays[1], arrays[2], n);
  else
    saxpy<<<(n + 255) / 256, 256>>>(arrays[0], arrays[1], arrays[2], n);
  cudaDeviceSynchronize();

  std::printf("%f %ld\n", double(std::clock() - start) / CLOCKS_PER_SEC, peak_kib());
}
