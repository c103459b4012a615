/// @file
/// An array of zeros, whose pages cost nothing until they are touched.
#pragma once

#include <cstddef>
#include <utility>

namespace kata::sim {

/// Throws std::bad_alloc.
void* allocate_zeros(std::size_t bytes);
void free_zeros(void* zeros, std::size_t bytes);
/// Makes part of such memory zero again, and hands its whole pages back to the system.
void restore_zeros(std::byte* first, std::size_t bytes);

/// Whether the process can touch so much more memory, and leave the machine a quarter of its own.
bool host_has_room_for(std::size_t bytes);

template <class T>
class LazyArray {
 public:
  explicit LazyArray(std::size_t size)
      : items_(static_cast<T*>(allocate_zeros(size * item_bytes))), size_(size) {}
  LazyArray(LazyArray&& other) noexcept
      : items_(std::exchange(other.items_, nullptr)), size_(std::exchange(other.size_, 0)) {}
  ~LazyArray() { free_zeros(items_, size_ * item_bytes); }

  [[nodiscard]] std::size_t size() const { return size_; }
  T& operator[](std::size_t index) const { return items_[index]; }
  [[nodiscard]] T* begin() const { return items_; }
  [[nodiscard]] T* end() const { return items_ + size_; }

 private:
  static constexpr std::size_t item_bytes = sizeof(T);  // NOLINT(bugprone-sizeof-expression)

  T* items_;
  std::size_t size_;
};

}  // namespace kata::sim
