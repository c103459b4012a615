// The kernels that simulator_speed.py times: `matmul N`, `nbody N`, `saxpy N` or `sum N`. It prints
// the time over the launch, by the clock, and the memory that the whole process needed.

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <string>

constexpr int tile = 32, threads = 256;

/// a, b, c: n x n, row-major.
__global__ void matmul(const float* a, const float* b, float* c, int n) {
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

/// The pull on each of n bodies on a line.
__global__ void nbody(const float* place, const float* mass, float* pull, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float sum = 0;
  for (int j = 0; j < n; ++j) {
    const float apart = place[j] - place[i], nearness = 1 / sqrtf(apart * apart + 0.01F);
    sum += mass[j] * apart * nearness * nearness * nearness;
  }
  pull[i] = sum;
}

__global__ void saxpy(const float* x, const float* y, float* out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = 2 * x[i] + y[i];
}

__global__ void sum(const float* x, float* total, int n) {
  __shared__ float part[threads];
  const int t = threadIdx.x, i = blockIdx.x * threads + t;
  part[t] = i < n ? x[i] : 0;
  for (int half = threads / 2; half > 0; half /= 2) {
    __syncthreads();  // The last step's sums are written before they are read.
    if (t < half) part[t] += part[t + half];
  }
  if (t == 0) atomicAdd(total, part[0]);
}

/// getrusage would count the memory of the process that started this one.
long peak_kib() {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word && word != "VmHWM:";) continue;
  long kib = 0;
  status >> kib;
  return kib;
}

float* filled(std::size_t count) {
  float* array = nullptr;
  cudaMalloc(&array, count * sizeof(float));
  cudaMemset(array, 0x3f, count * sizeof(float));  // About 0.75 in each float.
  return array;
}

int main(int, char** argv) {
  const std::string kernel = argv[1];
  const int n = std::atoi(argv[2]);
  const std::size_t count = std::size_t(n) * (kernel == "matmul" ? n : 1);
  float* a = filled(count);
  float* b = kernel == "sum" ? nullptr : filled(count);
  float* out = filled(kernel == "sum" ? 1 : count);
  const int tiles = (n + tile - 1) / tile, blocks = (n + threads - 1) / threads;

  const auto start = std::chrono::steady_clock::now();
  if (kernel == "matmul") matmul<<<dim3(tiles, tiles), dim3(tile, tile)>>>(a, b, out, n);
  if (kernel == "nbody") nbody<<<blocks, threads>>>(a, b, out, n);
  if (kernel == "saxpy") saxpy<<<blocks, threads>>>(a, b, out, n);
  if (kernel == "sum") sum<<<blocks, threads>>>(a, out, n);
  cudaDeviceSynchronize();
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;

  std::printf("%f %ld\n", time.count(), peak_kib());
}
