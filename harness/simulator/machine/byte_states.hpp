/// @file
/// Which bytes of a region have been set. Pages that are wholly set or wholly unset cost nothing.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>

#include "simulator/machine/lazy_array.hpp"

namespace kata::sim {

/// The state of a byte. Larger values are undefined too, and say where the value came from.
using ByteState = std::uint8_t;
constexpr ByteState byte_defined = 0, byte_never_written = 1;

class ByteStates {
 public:
  /// All never written.
  explicit ByteStates(std::size_t size);
  ByteStates(const ByteStates&) = delete;
  ByteStates& operator=(const ByteStates&) = delete;
  ~ByteStates();

  [[nodiscard]] bool all_defined() const { return defined_pages_ == pages_.size(); }
  [[nodiscard]] bool are_defined(std::size_t offset, std::size_t bytes) const {
    const Page* page = pages_[offset / page_bytes];
    const std::size_t first = offset % page_bytes;
    if (page == nullptr || first + bytes > page_bytes) return !first_undefined(offset, bytes);
    const auto* zeros = defined_page.states.data();
    return page == &defined_page ||
           (bytes == 4 ? std::memcmp(&page->states[first], zeros, 4)
                       : std::memcmp(&page->states[first], zeros, bytes)) == 0;
  }
  /// Its offset in the region.
  [[nodiscard]] std::optional<std::size_t> first_undefined(std::size_t offset,
                                                           std::size_t bytes) const;
  /// The state of the first `length` bytes in a row that all came from one undefined value.
  [[nodiscard]] std::optional<ByteState> first_run(std::size_t offset, std::size_t bytes,
                                                   std::size_t length) const;
  void read(std::size_t offset, std::size_t bytes, ByteState* states) const;
  void write(std::size_t offset, std::size_t bytes, const ByteState* states);
  void fill(std::size_t offset, std::size_t bytes, ByteState state);
  /// Returns whether any was undefined.
  bool define(std::size_t offset, std::size_t bytes);
  /// Overlapping bytes may end in either state.
  void copy(std::size_t offset, std::size_t bytes, const ByteStates& from, std::size_t from_offset);

 private:
  static constexpr std::size_t page_bytes = 1024;
  struct Page {
    std::uint32_t undefined = 0;
    std::array<ByteState, page_bytes> states{};
  };

  /// Calls `visit(page, first, count, done)` for each page's part of the bytes.
  template <class Visit>
  static void for_parts(std::size_t offset, std::size_t bytes, Visit visit);
  [[nodiscard]] std::size_t length_of(std::size_t page) const;
  /// Gives the page bytes of its own.
  Page& open(std::size_t page);
  void replace(std::size_t page, Page* with);

  static Page defined_page;  ///< Stands for every page that is wholly defined.
  std::size_t size_, defined_pages_ = 0, open_pages_ = 0;
  LazyArray<Page*> pages_;  ///< Null for one that was never written.
};

}  // namespace kata::sim
