// txq and suq.

#include "simulator/machine/instructions/families.hpp"
#include "simulator/machine/instructions/texture_objects.hpp"

namespace kata::sim {
namespace {

struct TextureQuery {
  enum class Subject : std::uint8_t { width, height, depth, layers, levels, normalized };
  Subject subject = Subject::width;
  bool of_surface = false;

  [[nodiscard]] std::uint32_t answer(const texture::Texture& texture) const {
    const auto [width, height, slices] = texture.levels[0].sides;
    const texture::Geometry& geometry = texture.geometry;
    const std::array<std::uint32_t, 6> answers{
        width,
        height,
        geometry.axes == 3 ? slices : 1,
        geometry.layered ? slices / (geometry.cube ? 6 : 1) : 0,
        texture.level_count > 1 ? texture.level_count : 0,
        texture.normalized_coordinates};
    return answers[static_cast<std::size_t>(subject)];
  }
};

void query_texture(Execution& execution, const Instruction& instruction) {
  const auto& query = instruction.as<TextureQuery>();
  Values answers;
  for (TextureObjects objects(execution, instruction, query.of_surface, 1); objects.next();)
    for (const int lane : Lanes(objects.lanes)) answers.set(lane, query.answer(objects.texture()));
  execution.write(instruction.results[0], answers);
}

}  // namespace

bool decode_texture_query(Decoder& decoder) {
  if (!decoder.opcode().is_any({"txq", "suq"})) return false;
  const auto subject = decoder.take_one_of(
      {"width", "height", "depth", "array_size", "num_mipmap_levels", "normalized_coords"});
  if (!subject) decoder.refuse();
  Instruction instruction{.execute = query_texture,
                          .results = {decoder.result(decoder.operand(0))},
                          .sources = {handle_in(decoder, decoder.operand(1))}};
  instruction.detail =
      TextureQuery{static_cast<TextureQuery::Subject>(*subject), decoder.opcode().base() == "suq"};
  decoder.emit(std::move(instruction));
  return true;
}

}  // namespace kata::sim
