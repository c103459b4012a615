/// @file
/// An array's memory, and the private copies against which it is checked.
///
/// The allocation is: guard zone, offset, rows (each followed by its padding), guard zone.
/// Whatever is not an input's element holds poison. The simulator checks every access to its own
/// allocations, so there they have no guard zones.
#pragma once

#include <optional>
#include <string>

#include "check/array.hpp"
#include "check/detail/block.hpp"
#include "check/detail/random.hpp"

namespace kata::detail {

class Storage {
 public:
  enum class Role { output, random_input, structured_input };

  /// Joins the session's arrays. An input's values are then written to given().
  Storage(std::string name, Element element, Shape shape, Layout layout, Role role);
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;
  ~Storage();

  const std::string& name() const { return name_; }
  const Shape& shape() const { return contents_.shape; }
  const Buffer::Contents& contents() const { return contents_; }
  std::size_t pitch() const { return pitch_; }
  std::size_t dense_bytes() const { return shape().size() * element_bytes_; }
  Element element() const { return element_; }
  int stride() const { return pitch_ / element_bytes_; }
  void* pointer() const { return rows().first.pointer; }
  void* given() const { return given_.as<void>(); }

  bool is_input() const { return role_ != Role::output; }
  bool is_written() const { return !is_input() || layout_.writable; }
  bool on_device() const { return layout_.memory == Memory::device; }

  /// Makes the memory ready for a run.
  void reset();
  /// Fetches what a run wrote.
  void read_back();
  double got(int row, int col) const;
  /// Whether the element's bits are those that reset() left there.
  bool untouched(int row, int col) const;
  /// The dense bytes that read_back() fetched.
  std::string got_bytes() const;
  double decode(const void* dense_bytes, std::size_t index) const;

  /// Of a read-only input: the first element that differs from what it was given.
  std::optional<std::size_t> first_changed_element() const;
  /// Where poison outside the elements has been overwritten: "before", "between the rows of"...
  std::optional<std::string> stray_write() const;

  /// Gives an input other contents from the next reset() on, at the cost of a device copy.
  void rotate(Random& random);
  /// Remembers the array as it is, for restore() to bring back.
  void keep();
  void restore();

 private:
  Rows rows() const { return {allocation_.begin() + lead_bytes_, pitch_}; }
  std::size_t row_bytes() const { return shape().cols * element_bytes_; }
  std::size_t got_index(int row, int col) const;
  bool holds_poison(Rows where, std::size_t row_bytes, std::size_t rows) const;
  void write_given();

  std::string name_;
  Element element_;
  Layout layout_;
  Role role_;
  std::size_t element_bytes_, pitch_, guard_bytes_, lead_bytes_;
  std::byte poison_;
  Buffer::Contents contents_;
  Block allocation_, given_, got_;
  bool poisoned_ = false, up_to_date_ = false;
  std::unique_ptr<Block> given_on_device_, kept_;
  std::size_t kept_rotation_ = 0;
};

}  // namespace kata::detail
