#include "simulator/machine/instructions/texture_objects.hpp"

#include "simulator/machine/addressing.hpp"

namespace kata::sim {

texture::Geometry take_geometry(Decoder& decoder) {
  constexpr texture::Geometry geometries[] = {
      {1}, {2}, {3}, {1, true}, {2, true}, {2, false, true}, {2, true, true}};
  const auto found = decoder.take_one_of({"1d", "2d", "3d", "a1d", "a2d", "cube", "acube"});
  if (!found) decoder.refuse();
  return geometries[*found];
}

Slot handle_in(Decoder& decoder, const ptx::Operand& address) {
  if (address.kind != ptx::Operand::Kind::address || address.value != 0) decoder.refuse();
  return decoder.source({.kind = ptx::Operand::Kind::name, .name = address.name});
}

std::vector<Slot> texture_sources(Decoder& decoder, const ptx::Operand& address,
                                  const texture::Geometry& geometry, const ptx::Type& coordinate) {
  std::vector<Slot> sources(first_other_source, decoder.constant(0));
  sources[handle_source] = handle_in(decoder, address);
  if (address.items.size() != 1) decoder.refuse();  // A second would be a sampler.
  const ptx::Operand& tuple = address.items[0];
  const std::span given =
      tuple.kind == ptx::Operand::Kind::group ? std::span(tuple.items) : std::span(&tuple, 1);
  const std::size_t axes = geometry.cube ? 3 : geometry.axes;
  if (given.size() < axes + geometry.layered) decoder.refuse();
  if (geometry.layered) sources[layer_source] = decoder.source(given[0], *ptx::find_type("u32"));
  for (std::size_t axis = 0; axis < axes; ++axis)
    sources[first_coordinate_source + axis] =
        decoder.source(given[axis + geometry.layered], coordinate);
  return sources;
}

TextureObjects::TextureObjects(Execution& execution, const Instruction& instruction,
                               bool of_surfaces, std::size_t addressing)
    : execution_(execution),
      handles_(execution[instruction.sources[handle_source]]),
      of_surfaces_(of_surfaces),
      remaining_(execution.lanes) {
  for (const Slot slot : std::span(instruction.sources).first(addressing))
    require_defined(execution, slot, Use::address);
}

bool TextureObjects::next() {
  while (remaining_ != 0) {
    const int leader = first_lane(remaining_);
    const std::uint64_t handle = handles_[leader];
    lanes = 0;
    for (int lane = 0; lane < warp_size; ++lane)
      lanes |= LaneMask{handles_[lane] == handle} << lane;
    lanes &= remaining_;
    remaining_ &= ~lanes;

    object_ = execution_.find_region(handle);
    const auto role = of_surfaces_ ? Region::Role::surface_object : Region::Role::texture_object;
    if (object_ == nullptr || object_->role != role || object_->address != handle) {
      object_ = nullptr;
      report({.kind = TextureFault::Kind::no_object}, leader);
    } else if (object_->freed) {
      report({.kind = TextureFault::Kind::destroyed}, leader);
    } else {
      Targets reading(execution_, handles_, 0, Space::global, lanes, AccessKind::load, 4, 4);
      if (reading.next()) execution_.tell(reading.access);
      return true;
    }
  }
  return false;
}

void TextureObjects::report(TextureFault fault, int lane) const {
  fault.step = execution_.step(lane_bit(lane));
  fault.of_surface = of_surfaces_;
  fault.object = object_;
  execution_.tell(&Observer::on_texture_fault, fault);
}

}  // namespace kata::sim
