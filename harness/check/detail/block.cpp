#include "check/detail/block.hpp"

#include <cstring>
#include <new>
#include <stdexcept>
#include <string>

#include "check/detail/backend.hpp"
#include "judge/window.hpp"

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

Block::Block(Memory memory, std::size_t bytes, bool is_shown) : memory_(memory), bytes_(bytes) {
  if (memory == Memory::device) {
    require(cudaMalloc(&pointer_, bytes), "allocate device memory");
  } else if (memory == Memory::host) {
    pointer_ = is_shown ? judge::window::allocate(bytes) : ::operator new(bytes, alignment);
  } else if (backend::is_simulator()) {
    require(cudaHostAlloc(&pointer_, bytes, cudaHostAllocPortable), "allocate pinned memory");
  } else {
    pointer_ = judge::window::allocate(bytes);
    require(cudaHostRegister(pointer_, bytes, cudaHostRegisterPortable), "pin memory");
  }
}

Block::~Block() {
  if (memory_ == Memory::device) {
    cudaFree(pointer_);
  } else if (memory_ == Memory::pinned && backend::is_simulator()) {
    cudaFreeHost(pointer_);
  } else if (judge::window::contains(reinterpret_cast<std::uint64_t>(pointer_))) {
    if (memory_ == Memory::pinned) cudaHostUnregister(pointer_);
    judge::window::release(pointer_);
  } else {
    ::operator delete(pointer_, alignment);
  }
}

}  // namespace kata::detail
