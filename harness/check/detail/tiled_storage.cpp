#include "check/detail/tiled_storage.hpp"

#include <algorithm>
#include <utility>

#include "check/detail/backend.hpp"
#include "check/detail/elements.hpp"
#include "check/detail/trial.hpp"

namespace kata::detail {
namespace {

/// A whole number of pages on any machine.
constexpr std::size_t tile_bytes = 31 << 16;
constexpr std::size_t window_bytes = 4096;
alignas(double) constexpr std::array<std::byte, sizeof(double)> zero_element{};

}  // namespace

bool TiledStorage::suits(const Description& array) {
  const Shape shape = array.extents.shape();
  const std::size_t element_bytes = size_of(array.element);
  if (shape.size() * element_bytes <= tile_bytes) return false;
  if (array.role != Role::structured_input) return true;
  // Each repeat must start with a row.
  const Layout& layout = array.layout;
  return tile_bytes % (shape.cols * element_bytes) == 0 && layout.memory == Memory::device &&
         !layout.pitched && layout.padding == 0 && layout.offset == 0;
}

TiledStorage::TiledStorage(Description array)
    : Storage(std::move(array), tile_bytes),
      is_zeros_(!on_device() && allocation_.size() > most_host_bytes()),
      window_(Memory::host, window_bytes) {
  if (!is_input()) fill(given_.begin(), poison_, tile_bytes);
}

std::size_t TiledStorage::offset(int row, int col) const {
  return lead_bytes_ + row * pitch() + col * element_bytes_;
}

const std::byte* TiledStorage::given_element(int row, int col) const {
  const std::size_t at = offset(row, col);
  if (const auto planted = planted_.find(at); planted != planted_.end())
    return planted->second.data();
  return is_zeros_ ? zero_element.data() : given_.as<std::byte>() + at % tile_bytes;
}

void TiledStorage::set(int row, int col, double value) {
  store(element(), planted_[offset(row, col)].data(), 0, value);
  up_to_date_ = false;
}

void TiledStorage::reset() {
  if (on_device() && is_dry_trial()) return;
  window_offset_.reset();
  if (std::exchange(up_to_date_, true) && !is_written()) return;
  if (on_device()) {
    backend::repeat(allocation_.as<void>(), {given_.as<char>(), tile_bytes}, is_input());
  } else if (!is_zeros_) {
    for (std::size_t at = 0; at < allocation_.size(); at += tile_bytes)
      copy(allocation_.begin() + at, given_.begin(), std::min(tile_bytes, allocation_.size() - at));
  }
  for (auto& [at, bits] : planted_) copy(allocation_.begin() + at, {bits.data()}, element_bytes_);
}

const std::byte* TiledStorage::got_element(int row, int col) const {
  const std::size_t at = offset(row, col), first = at - at % window_bytes;
  if (std::exchange(window_offset_, first) != first)
    copy(window_.begin(), allocation_.begin() + first,
         std::min(window_bytes, allocation_.size() - first));
  return window_.as<std::byte>() + at % window_bytes;
}

std::string TiledStorage::got_bytes() const {
  // The first rows stand for the rest.
  std::string bytes;
  for (std::size_t index = 0; index < tile_bytes / element_bytes_; ++index)
    bytes.append(
        reinterpret_cast<const char*>(got_element(index / shape().cols, index % shape().cols)),
        element_bytes_);
  return bytes;
}

}  // namespace kata::detail
