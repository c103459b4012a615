#include "simulator/machine/hopper/box.hpp"

#include <algorithm>
#include <cstring>

#include "simulator/machine/arithmetic/float_formats.hpp"

namespace kata::sim {

Box plain_box(std::uint32_t shared, std::uint64_t global, std::uint32_t bytes) {
  Box box{.runs = {{global, bytes}}};
  for (std::uint32_t done = 0; done < bytes; done += chunk_bytes)
    box.places.push_back(shared + done);
  return box;
}

Box tensor_box(std::uint32_t shared, const TensorMap& map, std::span<const std::int32_t> corner) {
  const std::uint32_t element = map.element().bytes, row_bytes = map.box[0] * element;
  const std::uint32_t pitch = std::max<std::uint32_t>(row_bytes, map.swizzle);
  const std::int64_t first = std::max(corner[0], 0),
                     end =
                         std::min(std::int64_t{corner[0]} + map.box[0], std::int64_t(map.sizes[0]));
  Box box;
  for (std::uint32_t row = 0, rows = map.box_bytes() / row_bytes; row < rows; ++row) {
    bool is_inside = first < end;
    std::uint64_t address = map.address + first * element;
    for (std::uint32_t axis = 1, rest = row; axis < map.rank; rest /= map.elements_along(axis++)) {
      const std::uint64_t along =
          corner[axis] + std::int64_t{rest % map.elements_along(axis)} * map.steps[axis];
      is_inside &= along < map.sizes[axis];
      address += along * map.strides[axis - 1];
    }
    const auto bytes = static_cast<std::uint32_t>((end - first) * element);
    const auto place = static_cast<std::uint32_t>(box.bytes() + (first - corner[0]) * element);
    if (is_inside) box.runs.push_back({address, bytes, place, -bytes % chunk_bytes});
    for (std::uint32_t done = 0; done < row_bytes; done += chunk_bytes)
      box.places.push_back(swizzled(shared + row * pitch + done, map.swizzle));
  }
  return box;
}

void fill_outside(const TensorMap& map, Cargo& cargo) {
  constexpr std::uint16_t nan = 0x7ff7;  // Repeated, it is one in every format.
  for (std::size_t at = 0; map.fills_with_nan && at < cargo.data.size(); at += sizeof nan)
    std::memcpy(&cargo.data[at], &nan, sizeof nan);
}

void round_loaded(const TensorMap& map, const Box& box, Cargo& cargo) {
  if (map.element().type != "tf32") return;
  for (const GlobalRun& run : box.runs) {
    for (std::uint32_t at = run.place, bits = 0; at < run.place + run.bytes; at += sizeof bits) {
      std::memcpy(&bits, &cargo.data[at], sizeof bits);
      bits = from_double(FloatFormat::tf32, to_double(FloatFormat::f32, bits));
      std::memcpy(&cargo.data[at], &bits, sizeof bits);
    }
  }
}

}  // namespace kata::sim
