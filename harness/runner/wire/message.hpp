/// @file
/// The bytes that the judge and the runner send each other.
#pragma once

#include <cstddef>
#include <cstring>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace kata::wire {

/// The runner sent what our own code in it never would.
struct Garbled : std::runtime_error {
  Garbled() : std::runtime_error("the answer's process sent a message that makes no sense") {}
};

/// Written and read from the front. A read past its end throws Garbled.
class Message {
 public:
  std::string bytes;

  Message& put_bytes(const void* from, std::size_t count) {
    bytes.append(static_cast<const char*>(from), count);
    return *this;
  }

  template <class T>
  Message& put(const T& value) {
    return put_bytes(&value, sizeof(T));
  }

  Message& put_text(std::string_view text) {
    return put(text.size()).put_bytes(text.data(), text.size());
  }

  template <class T>
  Message& put_list(const std::vector<T>& list) {
    return put(list.size()).put_bytes(list.data(), list.size() * sizeof(T));
  }

  [[nodiscard]] std::size_t left() const { return bytes.size() - taken_; }

  void take_bytes(void* to, std::size_t count) {
    if (count > left()) throw Garbled();
    taken_ += bytes.copy(static_cast<char*>(to), count, taken_);
  }

  template <class T>
  T take() {
    T value{};
    take_bytes(&value, sizeof(T));
    return value;
  }

  /// How many things of at least `each` bytes follow.
  std::size_t take_count(std::size_t each) {
    const auto count = take<std::size_t>();
    if (count > left() / each) throw Garbled();
    return count;
  }

  std::string take_text() {
    std::string text(take_count(1), '\0');
    take_bytes(text.data(), text.size());
    return text;
  }

  template <class T>
  std::vector<T> take_list() {
    std::vector<T> list(take_count(sizeof(T)));
    take_bytes(list.data(), list.size() * sizeof(T));
    return list;
  }

 private:
  std::size_t taken_ = 0;
};

}  // namespace kata::wire
