#pragma once

#include <string>
#include <vector>

#include "../../programs/hopper/instructions.cuh"

inline bool prints_words = false;

/// Words on the device.
class Buffer {
 public:
  /// Each is `word(index, random bits)`.
  template <class Word>
  Buffer(std::size_t size, Word word) : host_(size) {
    std::uint64_t state = size;
    for (std::size_t index = 0; index < size; ++index) {
      state = state * 6364136223846793005 + 1442695040888963407;
      host_[index] = word(static_cast<unsigned>(index), static_cast<unsigned>(state >> 32));
    }
    cudaMalloc(&words, 4 * size);
    cudaMemcpy(words, host_.data(), 4 * size, cudaMemcpyHostToDevice);
  }
  explicit Buffer(std::size_t size) : Buffer(size, [](unsigned, unsigned) { return 0U; }) {}
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() { cudaFree(words); }

  void print(const std::string& name) {
    const cudaError_t error =
        cudaMemcpy(host_.data(), words, 4 * host_.size(), cudaMemcpyDeviceToHost);
    std::uint64_t digest = 0;
    for (const unsigned word : host_)
      digest = (digest ^ digest >> 29 ^ word) * 0x9e3779b97f4a7c15 + 1;
    std::printf("%s: %016llx", name.c_str(), static_cast<unsigned long long>(digest));
    if (error != cudaSuccess) std::printf(" %s", cudaGetErrorName(error));
    if (prints_words)
      for (const unsigned word : host_) std::printf(" %x", word);
    std::puts("");
  }

  unsigned* words = nullptr;

 private:
  std::vector<unsigned> host_;
};

inline unsigned random_word(unsigned /*index*/, unsigned bits) { return bits; }
