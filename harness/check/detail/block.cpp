#include "check/detail/block.hpp"

#include <cstring>
#include <new>
#include <stdexcept>
#include <string>

namespace kata::detail {
namespace {

constexpr std::align_val_t alignment{256};

cudaMemcpyKind direction(Address to, Address from) {
  if (!to.on_device) return cudaMemcpyDeviceToHost;
  return from.on_device ? cudaMemcpyDeviceToDevice : cudaMemcpyHostToDevice;
}

}  // namespace

void require(cudaError_t status, const char* action) {
  if (status != cudaSuccess)
    throw std::runtime_error(std::string("could not ") + action + ": " +
                             cudaGetErrorString(status));
}

void copy(Address to, Address from, std::size_t bytes) {
  if (bytes == 0) return;
  if (to.on_device || from.on_device)
    require(cudaMemcpy(to.pointer, from.pointer, bytes, direction(to, from)), "copy an array");
  else
    std::memcpy(to.pointer, from.pointer, bytes);
}

void copy(Rows to, Rows from, std::size_t row_bytes, std::size_t rows) {
  if (rows == 0 || row_bytes == 0) return;
  if (to.pitch == row_bytes && from.pitch == row_bytes) {
    copy(to.first, from.first, row_bytes * rows);
  } else if (to.first.on_device || from.first.on_device) {
    require(cudaMemcpy2D(to.first.pointer, to.pitch, from.first.pointer, from.pitch, row_bytes,
                         rows, direction(to.first, from.first)),
            "copy an array");
  } else {
    for (std::size_t row = 0; row < rows; ++row)
      copy(to.first + row * to.pitch, from.first + row * from.pitch, row_bytes);
  }
}

void fill(Address to, std::byte value, std::size_t bytes) {
  if (bytes == 0) return;
  if (to.on_device)
    require(cudaMemset(to.pointer, static_cast<int>(value), bytes), "fill an array");
  else
    std::memset(to.pointer, static_cast<int>(value), bytes);
}

Block::Block(Memory memory, std::size_t bytes) : memory_(memory), bytes_(bytes) {
  switch (memory) {
    case Memory::device:
      require(cudaMalloc(&pointer_, bytes), "allocate device memory");
      break;
    case Memory::pinned:
      require(cudaHostAlloc(&pointer_, bytes, cudaHostAllocPortable), "allocate pinned memory");
      break;
    case Memory::host:
      pointer_ = ::operator new(bytes, alignment);
  }
}

Block::~Block() {
  switch (memory_) {
    case Memory::device:
      cudaFree(pointer_);
      break;
    case Memory::pinned:
      cudaFreeHost(pointer_);
      break;
    case Memory::host:
      ::operator delete(pointer_, alignment);
  }
}

}  // namespace kata::detail
