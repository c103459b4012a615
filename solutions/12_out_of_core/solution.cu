// Lesson 12: chunks of rows are dealt in turn to independent workers, two on each device.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "exercise.hpp"
#include "maxima.cuh"

constexpr int workers_per_device = 2;  // One copies while the other computes.
/// Enough to make a copy's start-up negligible. More only lengthens the last, unhidden, kernel.
constexpr std::size_t ample_chunk_bytes = 32 << 20;

/// A stream, and memory that only that stream touches. So no worker ever waits for another.
struct Worker {
  int device = 0;
  cudaStream_t stream = nullptr;
  float *chunk = nullptr, *w = nullptr, *maxima = nullptr;
};

/// Lets a device's pool hold on to this much freed memory, for the next cudaMallocAsync.
void keep_freed_memory(int device, std::uint64_t bytes) {
  cudaMemPool_t pool = nullptr;
  cudaDeviceGetDefaultMemPool(&pool, device);
  cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &bytes);
}

void streamed_maxima(const float* m, const float* w, float* maxima, int rows, int cols, int vectors,
                     std::size_t allowance) {
  const std::size_t row_bytes = cols * sizeof(float), maxima_bytes = vectors * sizeof(float);
  // Two chunks take half of the allowance. Two copies of w and of the maxima fit in the rest.
  const std::size_t chunk_bytes = std::min(allowance / 4, ample_chunk_bytes);
  const int chunk_rows = std::clamp<std::size_t>(chunk_bytes / row_bytes, 1, rows);
  std::fill_n(maxima, vectors, -INFINITY);

  int devices = 0;
  cudaGetDeviceCount(&devices);
  std::vector<Worker> workers(devices * workers_per_device);
  for (std::size_t i = 0; i < workers.size(); ++i) {
    Worker& worker = workers[i];
    worker.device = i % devices;
    cudaSetDevice(worker.device);
    keep_freed_memory(worker.device, allowance);
    cudaStreamCreate(&worker.stream);
    cudaMallocAsync(&worker.chunk, chunk_rows * row_bytes, worker.stream);
    cudaMallocAsync(&worker.w, vectors * row_bytes, worker.stream);
    cudaMallocAsync(&worker.maxima, maxima_bytes, worker.stream);
    cudaMemcpyAsync(worker.w, w, vectors * row_bytes, cudaMemcpyHostToDevice, worker.stream);
    cudaMemcpyAsync(worker.maxima, maxima, maxima_bytes, cudaMemcpyHostToDevice, worker.stream);
  }

  // Nothing here waits. A stream's own order keeps each copy behind the kernel that read the chunk.
  for (int top = 0, turn = 0; top < rows; top += chunk_rows, ++turn) {
    const Worker& worker = workers[turn % workers.size()];
    const int height = std::min(chunk_rows, rows - top);
    const float* source = m + static_cast<std::size_t>(top) * cols;
    cudaSetDevice(worker.device);
    cudaMemcpyAsync(worker.chunk, source, height * row_bytes, cudaMemcpyHostToDevice,
                    worker.stream);
    raise_maxima(worker.chunk, worker.w, worker.maxima, height, cols, vectors, worker.stream);
  }

  std::vector<float> found(vectors);
  for (const Worker& worker : workers) {
    cudaSetDevice(worker.device);
    cudaMemcpyAsync(found.data(), worker.maxima, maxima_bytes, cudaMemcpyDeviceToHost,
                    worker.stream);
    for (float* memory : {worker.chunk, worker.w, worker.maxima})
      cudaFreeAsync(memory, worker.stream);
    cudaStreamSynchronize(worker.stream);
    cudaStreamDestroy(worker.stream);
    for (int v = 0; v < vectors; ++v) maxima[v] = std::max(maxima[v], found[v]);
  }
  cudaSetDevice(0);
}
