/// @file
/// What the instructions on textures and on surfaces share: the handle and the coordinates.
#pragma once

#include <vector>

#include "simulator/machine/decoder.hpp"
#include "simulator/machine/execution.hpp"
#include "simulator/machine/texture/fault.hpp"

namespace kata::sim {

/// Where such an instruction has its sources. A coordinate that it lacks is a constant zero.
enum TextureSource : std::uint8_t {
  handle_source,
  layer_source,
  first_coordinate_source,
  first_other_source = first_coordinate_source + 3
};

/// Takes a modifier such as `.a2d`.
texture::Geometry take_geometry(Decoder& decoder);

/// The handle in `[handle]` or `[handle, {...}]`.
Slot handle_in(Decoder& decoder, const ptx::Operand& address);

/// The sources up to `first_other_source`, from `[handle, {...}]`.
std::vector<Slot> texture_sources(Decoder& decoder, const ptx::Operand& address,
                                  const texture::Geometry& geometry, const ptx::Type& coordinate);

/// `for (TextureObjects objects(...); objects.next();)` visits the active lanes, an object at a
/// time. It tells the observers that they read it, and of each handle that names no live one.
class TextureObjects {
 public:
  /// The first `addressing` sources must be defined.
  TextureObjects(Execution& execution, const Instruction& instruction, bool of_surfaces,
                 std::size_t addressing);

  bool next();
  [[nodiscard]] const texture::Texture& texture() const { return texture_in(*object_); }
  /// Fills in who made the fault, and with what object, and tells of it.
  void report(TextureFault fault, int lane) const;

  LaneMask lanes = 0;

 private:
  Execution& execution_;
  const Register& handles_;
  bool of_surfaces_;
  LaneMask remaining_;
  const Region* object_ = nullptr;
};

}  // namespace kata::sim
