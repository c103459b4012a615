// Each device takes one band of rows. It has a stream that only copies and a stream that only
// computes, and events pass three buffers back and forth between them.

#include <algorithm>
#include <cmath>
#include <list>
#include <vector>

#include "exercise.hpp"
#include "maxima.cuh"

namespace {

class Pipeline {
 public:
  Pipeline(int device, const float* w, int cols, int vectors, size_t allowance)
      : device_(device), cols_(cols), vectors_(vectors), height_(allowance / 16 / cols) {
    cudaSetDevice(device_);
    cudaStreamCreateWithFlags(&copier_, cudaStreamNonBlocking);
    cudaStreamCreateWithFlags(&computer_, cudaStreamNonBlocking);
    std::vector<float> start(vectors, -INFINITY);
    start.insert(start.end(), w, w + vectors * cols_);
    cudaMalloc(&maxima_then_w_, start.size() * sizeof(float));
    cudaMemcpyAsync(maxima_then_w_, start.data(), start.size() * sizeof(float), cudaMemcpyDefault,
                    computer_);
    cudaStreamSynchronize(computer_);
    for (Slot& slot : slots_) {
      cudaMalloc(&slot.rows, height_ * cols_ * sizeof(float));
      cudaEventCreateWithFlags(&slot.filled, cudaEventDisableTiming);
      cudaEventCreateWithFlags(&slot.drained, cudaEventDisableTiming);
    }
  }

  ~Pipeline() {
    cudaSetDevice(device_);
    for (Slot& slot : slots_) {
      cudaFree(slot.rows);
      cudaEventDestroy(slot.filled);
      cudaEventDestroy(slot.drained);
    }
    cudaFree(maxima_then_w_);
    cudaStreamDestroy(copier_);
    cudaStreamDestroy(computer_);
  }

  void feed(const float* m, size_t begin, size_t end) {
    cudaSetDevice(device_);
    for (size_t step = 0; begin < end; ++step, begin += height_) {
      const Slot& slot = slots_[step % 3];
      const size_t rows = std::min(height_, end - begin);
      cudaStreamWaitEvent(copier_, slot.drained);
      cudaMemcpyAsync(slot.rows, m + begin * cols_, rows * cols_ * sizeof(float), cudaMemcpyDefault,
                      copier_);
      cudaEventRecord(slot.filled, copier_);
      cudaStreamWaitEvent(computer_, slot.filled);
      raise_maxima(slot.rows, maxima_then_w_ + vectors_, maxima_then_w_, rows, cols_, vectors_,
                   computer_);
      cudaEventRecord(slot.drained, computer_);
    }
  }

  void merge_into(float* maxima) const {
    cudaSetDevice(device_);
    cudaDeviceSynchronize();
    std::vector<float> mine(vectors_);
    cudaMemcpy(mine.data(), maxima_then_w_, vectors_ * sizeof(float), cudaMemcpyDefault);
    std::transform(mine.begin(), mine.end(), maxima, maxima, fmaxf);
  }

 private:
  struct Slot {
    float* rows;
    cudaEvent_t filled, drained;
  };

  int device_;
  size_t cols_, vectors_, height_;
  cudaStream_t copier_, computer_;
  float* maxima_then_w_;
  Slot slots_[3];
};

}  // namespace

void streamed_maxima(const float* m, const float* w, float* maxima, int rows, int cols, int vectors,
                     std::size_t allowance) {
  int devices = 0;
  cudaGetDeviceCount(&devices);
  std::list<Pipeline> pipelines;
  for (int d = 0; d < devices; ++d)
    pipelines.emplace_back(d, w, cols, vectors, allowance)
        .feed(m, size_t(rows) * d / devices, size_t(rows) * (d + 1) / devices);

  std::fill_n(maxima, vectors, -INFINITY);
  for (const Pipeline& pipeline : pipelines) pipeline.merge_into(maxima);
}
