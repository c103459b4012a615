// suld and sust.

#include "simulator/machine/addressing.hpp"
#include "simulator/machine/instructions/families.hpp"
#include "simulator/machine/instructions/texture_objects.hpp"
#include "simulator/machine/texture/sampler.hpp"

namespace kata::sim {
namespace {

struct SurfaceForm {
  enum class Boundary : std::uint8_t { trap, clamp, zero };
  Boundary boundary = Boundary::trap;
  AccessKind kind = AccessKind::load;
  bool layered = false;
  ValueType element;
  std::uint32_t elements = 1;

  [[nodiscard]] std::uint32_t bytes() const { return element.bytes * elements; }
};

/// Returns the lanes that reach a surface's memory, having found their addresses.
LaneMask find_surface_addresses(Execution& execution, const Instruction& instruction,
                                Values& addresses) {
  using enum SurfaceForm::Boundary;
  const auto& form = instruction.as<SurfaceForm>();
  const std::uint32_t bytes = form.bytes();
  LaneMask reaching = 0;
  for (TextureObjects objects(execution, instruction, true, first_other_source); objects.next();) {
    for (const int lane : Lanes(objects.lanes)) {
      const auto word = [&](int source) {
        return execution[instruction.sources[source]].low[lane];
      };
      texture::SurfacePlace place;
      for (int axis = 0; axis < 3; ++axis)
        place[axis] = static_cast<std::int32_t>(word(first_coordinate_source + axis));
      if (form.layered) place[2] = word(layer_source);
      const auto report = [&](TextureFault::Kind kind) {
        objects.report({.kind = kind, .access = form.kind, .place = place, .size = bytes}, lane);
      };
      if ((place[0] & (bytes - 1)) != 0) {
        report(TextureFault::Kind::misaligned);
        continue;
      }
      if (form.boundary == clamp)
        place = texture::clamp_to_surface(objects.texture(), place, bytes);
      if (const auto address = texture::surface_address(objects.texture(), place, bytes)) {
        addresses.set(lane, *address);
        reaching |= lane_bit(lane);
      } else if (form.boundary == trap) {
        report(TextureFault::Kind::outside);
      }
    }
  }
  return reaching;
}

// A row need not end on a multiple of the access's size, so the addresses may have any alignment.

void load_from_surface(Execution& execution, const Instruction& instruction) {
  const auto& form = instruction.as<SurfaceForm>();
  Values addresses;
  const LaneMask reaching = find_surface_addresses(execution, instruction, addresses);
  std::array<Register*, 4> results{};
  for (std::size_t i = 0; i < form.elements; ++i)
    results[i] = &execution.target(instruction.results[i]);
  LaneMask missed = execution.lanes;
  for (Targets targets(execution, addresses, 0, Space::global, reaching, form.kind, form.bytes(),
                       1);
       targets.next();) {
    targets.load(std::span(results).first(form.elements), form.element);
    missed &= ~targets.lanes();
  }
  if (missed != 0)
    for (const Slot result : instruction.results)
      execution.write(execution.target(result), {}, missed);
}

void store_to_surface(Execution& execution, const Instruction& instruction) {
  const auto& form = instruction.as<SurfaceForm>();
  Values addresses;
  const LaneMask reaching = find_surface_addresses(execution, instruction, addresses);
  std::array<const Register*, 4> values{};
  for (std::size_t i = 0; i < form.elements; ++i)
    values[i] = &execution[instruction.sources[first_other_source + i]];
  for (Targets targets(execution, addresses, 0, Space::global, reaching, form.kind, form.bytes(),
                       1);
       targets.next();)
    targets.store(std::span(values).first(form.elements), form.element);
}

}  // namespace

bool decode_surface(Decoder& decoder) {
  const bool is_load = decoder.opcode().base() == "suld";
  if (!is_load && decoder.opcode().base() != "sust") return false;
  const texture::Geometry geometry = take_geometry(decoder);
  const ptx::Type type = decoder.type();
  decoder.take_cache_hints();
  const SurfaceForm form{
      .boundary = static_cast<SurfaceForm::Boundary>(
          decoder.take_one_of({"trap", "clamp", "zero"}).value_or(0)),
      .kind = is_load ? AccessKind::load : AccessKind::store,
      .layered = geometry.layered,
      .element = {static_cast<std::uint8_t>(type.bytes()), false, type.bits > 32},
      .elements = decoder.take("v4")   ? 4U
                  : decoder.take("v2") ? 2U
                                       : 1U};
  const std::vector<Slot> values =
      is_load ? decoder.results(decoder.operand(0)) : decoder.sources(decoder.operand(1), type);
  if (!decoder.take("b") || geometry.cube || type.bits > 64 || values.size() != form.elements)
    decoder.refuse();

  Instruction instruction{.execute = is_load ? load_from_surface : store_to_surface};
  instruction.sources =
      texture_sources(decoder, decoder.operand(is_load ? 1 : 0), geometry, *ptx::find_type("s32"));
  std::vector<Slot>& operands = is_load ? instruction.results : instruction.sources;
  operands.insert(operands.end(), values.begin(), values.end());
  instruction.detail = form;
  instruction.effects.writes_anywhere = !is_load;
  decoder.emit(std::move(instruction));
  return true;
}

}  // namespace kata::sim
