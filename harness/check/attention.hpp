/// @file
/// The oracle of the lessons on attention.
#pragma once

#include <functional>
#include <vector>

#include "check/expect.hpp"

namespace kata {

/// What one query makes of some keys and their values: softmax(q · k / sqrt(size)) · v.
class Attention {
 public:
  /// Element `d` of the key or the value at `position`.
  using Vectors = std::function<double(int position, int d)>;

  Attention(const std::function<double(int d)>& query, const Vectors& key, int keys, int size);

  /// One element of the output, with the limit for working it out in float.
  Expected mix(const Vectors& value, int d) const;

 private:
  /// Each key's share, with how far it may be off before the shares are made to add up to 1.
  std::vector<Expected> weights_;
};

}  // namespace kata
