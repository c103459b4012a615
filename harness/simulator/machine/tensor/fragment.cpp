#include "simulator/machine/tensor/fragment.hpp"
#include "simulator/machine/arithmetic/int_type.hpp"

#include <algorithm>

namespace kata::sim::tensor {

double Element::value_of(std::uint64_t element) const {
  if (format) return to_double(*format, element);
  if (byte_float) return to_double(*byte_float, element);
  const arithmetic::IntType integer{static_cast<std::uint8_t>(bits), is_signed};
  return static_cast<double>(static_cast<std::int64_t>(integer.extend(element)));
}

// The hardware does a product that is wider than it is tall with A and B swapped.
Fragment::Fragment(Role role, Shape shape, Element element)
    : element_(element),
      transposed_(role == Role::b || (role == Role::accumulator && shape.n > shape.m)),
      lines_(transposed_ ? shape.n : shape.m),
      line_length_(role == Role::accumulator ? std::min(shape.m, shape.n) : shape.k),
      per_register_(std::max(32 / element.bits, 1)),
      run_(role == Role::accumulator ? 2 : per_register_),
      band_(role == Role::b && shape.n <= shape.m ? 1 : std::min(lines_ / 8, 2)) {}

int Fragment::position(int lane, int index) const {
  const int tile = index / run_, across = line_length_ / (4 * run_);
  const int line = (tile / band_ / across * band_ + tile % band_) * 8 + lane / 4;
  const int along = (tile / band_ % across * 4 + lane % 4) * run_ + index % run_;
  return transposed_ ? along * lines_ + line : line * line_length_ + along;
}

Matrix Fragment::gather(std::span<const LaneValues> registers) const {
  Matrix matrix(size());
  for (int index = 0; index < size() / warp_size; ++index) {
    const int shift = index % per_register_ * element_.bits;
    for (int lane = 0; lane < warp_size; ++lane)
      matrix[position(lane, index)] =
          registers[index / per_register_][lane] >> shift & element_.mask();
  }
  return matrix;
}

Registers Fragment::scatter(const Matrix& matrix, int count) const {
  Registers filled(count);
  for (int at = 0; at < count; ++at) {
    const int first = at % registers() * per_register_;
    for (int part = 0; part < per_register_; ++part)
      for (int lane = 0; lane < warp_size; ++lane)
        filled[at][lane] |= matrix[position(lane, first + part)] << part * element_.bits;
  }
  return filled;
}

Registers transpose_tiles(const Registers& tiles) {
  constexpr Shape tile{8, 8, 8};
  const Fragment by_rows(Role::a, tile, {16}), by_columns(Role::b, tile, {16});
  Registers transposed;
  for (const LaneValues& one : tiles)
    transposed.push_back(by_columns.scatter(by_rows.gather({&one, 1}), 1)[0]);
  return transposed;
}

Registers spread_rows(const Registers& rows, int tiles) {
  Registers spread(tiles);
  for (int tile = 0; tile < tiles; ++tile)
    for (int lane = 0; lane < warp_size; ++lane)
      spread[tile][lane] = rows[lane % 4 / 2][8 * tile + lane / 4] >> lane % 2 * 32 & 0xffffffff;
  return spread;
}

Registers collect_rows(const Registers& tiles) {
  Registers rows(2);
  for (std::size_t tile = 0; tile < tiles.size(); ++tile)
    for (int lane = 0; lane < warp_size; ++lane)
      rows[lane % 4 / 2][8 * tile + lane / 4] |= (tiles[tile][lane] & 0xffffffff) << lane % 2 * 32;
  return rows;
}

}  // namespace kata::sim::tensor
