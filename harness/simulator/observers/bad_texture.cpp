#include "simulator/observers/bad_texture.hpp"

#include "simulator/machine/texture/fault.hpp"

namespace kata::sim {
namespace {

std::pair<std::string_view, std::string_view> classify(const TextureFault& fault) {
  switch (fault.kind) {
    case TextureFault::Kind::no_object:
      return {"api-misuse", "no-texture"};
    case TextureFault::Kind::destroyed:
      return {"use-after-free", "texture"};
    case TextureFault::Kind::geometry:
      return {"api-misuse", "texture-geometry"};
    case TextureFault::Kind::outside:
      return {"out-of-bounds", "surface"};
    case TextureFault::Kind::misaligned:
      break;
  }
  return {"misaligned", "surface"};
}

/// The function of CUDA C++ that makes such a lookup.
std::string lookup_name(const texture::Geometry& geometry, bool by_index) {
  if (by_index) return "tex1Dfetch";
  const std::string shape = geometry.cube ? "Cubemap" : std::to_string(geometry.axes) + "D";
  return "tex" + shape + (geometry.layered ? "Layered" : "");
}

}  // namespace

void BadTextureDetector::on_texture_fault(const TextureFault& fault) {
  const auto [kind, variant] = classify(fault);
  events::Finding* finding = log_.add(kind, variant, fault.step.site);
  if (finding == nullptr) return;
  log_.witness(*finding, "access", fault.step);
  log_.add_launch(*finding);
  auto& facts = finding->facts;
  facts.emplace_back("object", fault.of_surface ? "surface object" : "texture object");
  if (fault.object == nullptr) return;
  finding->locations.push_back({.role = "creation", .host = fault.object->allocated_at});
  if (fault.kind == TextureFault::Kind::destroyed) {
    finding->locations.push_back({.role = "destruction", .host = fault.object->freed_at});
    return;
  }

  const texture::Texture& texture = texture_in(*fault.object);
  if (fault.kind == TextureFault::Kind::geometry) {
    facts.emplace_back("lookup", lookup_name(fault.geometry, fault.by_index));
    facts.emplace_back("right_lookup", lookup_name(texture.geometry, texture.is_buffer));
    return;
  }
  const texture::Image& image = texture.levels[0];
  facts.emplace_back("action", fault.access == AccessKind::load ? "reads" : "writes");
  facts.emplace_back("bytes", std::int64_t{fault.size});
  facts.emplace_back("offset", fault.place[0]);
  facts.emplace_back("row", fault.place[1]);
  facts.emplace_back("slice", fault.place[2]);
  facts.emplace_back("row_bytes", static_cast<std::int64_t>(image.row_pitch));
  facts.emplace_back("rows", std::int64_t{image.sides[1]});
  facts.emplace_back("slices", std::int64_t{image.sides[2]});
}

}  // namespace kata::sim
