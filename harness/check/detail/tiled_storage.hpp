/// @file
/// An array of a large case, which costs nothing where nothing touches it.
///
/// Its allocation is one tile of values over and over, the gaps between rows included. The tile's
/// length is no power of two, so an index that wraps round finds another value. On the device the
/// tile is mapped. On the host it is copied, unless the array is too large for any run to copy
/// either: that array is all zeros.
#pragma once

#include <array>
#include <map>

#include "check/detail/storage.hpp"

namespace kata::detail {

class TiledStorage : public Storage {
 public:
  static bool suits(const Description& array);

  explicit TiledStorage(Description array);

  void set(int row, int col, double value) override;
  void reset() override;
  void read_back() override {}
  std::string got_bytes() const override;
  std::optional<std::size_t> first_changed_element() const override { return std::nullopt; }
  std::optional<std::string> stray_write() const override { return std::nullopt; }

 private:
  using Bits = std::array<std::byte, sizeof(double)>;

  const std::byte* given_element(int row, int col) const override;
  const std::byte* got_element(int row, int col) const override;
  /// In bytes, from the start of the allocation.
  std::size_t offset(int row, int col) const;

  bool is_zeros_;
  std::map<std::size_t, Bits> planted_;  ///< By offset.
  Block window_;                         ///< The page that was last read back.
  mutable std::optional<std::size_t> window_offset_;
};

}  // namespace kata::detail
