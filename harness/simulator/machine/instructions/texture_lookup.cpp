// tex and tld4.

#include <algorithm>
#include <bit>

#include "simulator/machine/addressing.hpp"
#include "simulator/machine/instructions/families.hpp"
#include "simulator/machine/instructions/texture_objects.hpp"
#include "simulator/machine/texture/texels.hpp"

namespace kata::sim {
namespace {

using texture::Texture;

struct LookupForm {
  /// After the coordinates come the level, or the two gradients.
  enum class Mode : std::uint8_t { base, at_level, by_gradients, by_index, gather };
  Mode mode = Mode::base;
  texture::Geometry geometry;
  std::size_t gathered_channel = 0;
};

/// One execution of a lookup, for the lanes that share a texture.
class WarpLookup {
 public:
  WarpLookup(Execution& execution, const Instruction& instruction, const Texture& texture,
             LaneMask lanes)
      : execution_(execution),
        instruction_(instruction),
        form_(instruction.as<LookupForm>()),
        texture_(texture),
        lanes_(lanes) {
    for (std::size_t i = 0; i < instruction.sources.size(); ++i)
      sources_[i] = &execution[instruction.sources[i]].low;
  }

  void run() {
    int most_taps = 0;
    for (const int lane : Lanes(lanes_)) {
      find_taps(lane);
      most_taps = std::max(most_taps, taps_[lane].count);
    }
    for (int tap = 0; tap < most_taps; ++tap) load_texels(tap);
    write_results();
  }

 private:
  using Mode = LookupForm::Mode;

  [[nodiscard]] std::uint32_t word(std::size_t source, int lane) const {
    return (*sources_[source])[lane];
  }

  [[nodiscard]] texture::Vector vector(std::size_t first, int lane) const {
    const auto part = [&](std::size_t axis) {
      return std::bit_cast<float>(word(first + axis, lane));
    };
    return {part(0), part(1), part(2)};
  }

  void find_taps(int lane) {
    texture::Taps& taps = taps_[lane];
    if (form_.mode == Mode::by_index) {
      taps.all[0] = {texture::indexed_texel(texture_, word(first_coordinate_source, lane)),
                     texture::whole_weight};
      taps.count = 1;
      return;
    }
    texture::Lookup lookup{vector(first_coordinate_source, lane), word(layer_source, lane)};
    if (form_.mode == Mode::gather) return texture::find_gathered_taps(texture_, lookup, taps);
    if (form_.mode == Mode::at_level)
      lookup.level = std::bit_cast<float>(word(first_other_source, lane));
    if (form_.mode == Mode::by_gradients)
      lookup.level = texture::level_of_gradients(texture_, vector(first_other_source, lane),
                                                 vector(first_other_source + 3, lane));
    texture::find_taps(texture_, lookup, taps);
  }

  /// Each lane's texel for this tap, by an ordinary load.
  void load_texels(int tap) {
    Values& addresses = execution_.scratch[0];
    LaneMask inside = 0, on_border = 0;
    for (const int lane : Lanes(lanes_)) {
      if (tap >= taps_[lane].count) continue;
      const std::uint64_t address = taps_[lane].all[tap].address;
      addresses.set(lane, address);
      (address != 0 ? inside : on_border) |= lane_bit(lane);
      texels_[lane][tap] = {};
    }
    if (on_border != 0) {
      const texture::RawTexel border = texture::border_texel(texture_);
      for (const int lane : Lanes(on_border)) texels_[lane][tap] = border;
    }

    const texture::Format& format = texture_.format;
    const ValueType element{format.channel_bytes,
                            format.kind == texture::Format::Kind::signed_integer};
    thread_local std::array<Register, 4> channels;
    const std::array into{&channels[0], &channels[1], &channels[2], &channels[3]};
    for (Targets targets(execution_, addresses, 0, Space::global, inside, AccessKind::load,
                         format.bytes(), format.bytes());
         targets.next();) {
      targets.load(std::span(into).first(format.channels), element);
      for (std::size_t channel = 0; channel < format.channels; ++channel) {
        const Register& loaded = channels[channel];
        for (const int lane : Lanes(targets.lanes()))
          texels_[lane][tap][channel] = loaded.low[lane];
        for (const int lane : Lanes(loaded.undefined & targets.lanes()))
          note_undefined(tap, channel, lane, taint_of(execution_, loaded, lane));
      }
    }
  }

  void note_undefined(int tap, std::size_t channel, int lane, Taint taint) {
    const bool gathers = form_.mode == Mode::gather;
    if (gathers && channel != form_.gathered_channel) return;
    const std::size_t result = gathers ? tap : channel;
    undefined_[result] |= lane_bit(lane);
    taints_[result][lane] =
        texture::is_verbatim(texture_) ? taint : computed_from(execution_, taint);
  }

  [[nodiscard]] texture::Colour colour(int lane) const {
    if (form_.mode != Mode::gather)
      return texture::blend(texture_, taps_[lane], texels_[lane].data());
    texture::Colour gathered;
    for (std::size_t tap = 0; tap < gathered.size(); ++tap)
      gathered[tap] = texture::colour_of(texture_, texels_[lane][tap])[form_.gathered_channel];
    return gathered;
  }

  void write_results() {
    std::array<Register*, 4> results;
    for (std::size_t i = 0; i < results.size(); ++i)
      results[i] = &execution_.target(instruction_.results[i]);
    const bool as_loaded = form_.mode != Mode::gather && texture::is_verbatim(texture_);
    for (const int lane : Lanes(lanes_)) {
      const texture::Colour words = as_loaded ? texels_[lane][0] : colour(lane);
      for (std::size_t i = 0; i < results.size(); ++i) results[i]->low[lane] = words[i];
    }
    for (std::size_t i = 0; i < results.size(); ++i) {
      results[i]->undefined &= ~lanes_;
      for (const int lane : Lanes(undefined_[i])) set_taint(*results[i], lane, taints_[i][lane]);
    }
  }

  Execution& execution_;
  const Instruction& instruction_;
  const LookupForm& form_;
  const Texture& texture_;
  LaneMask lanes_;
  std::array<const Word*, first_other_source + 6> sources_{};
  std::array<texture::Taps, warp_size> taps_;
  std::array<std::array<texture::RawTexel, 16>, warp_size> texels_;
  std::array<LaneMask, 4> undefined_{};
  std::array<std::array<Taint, warp_size>, 4> taints_;
};

void look_up_texture(Execution& execution, const Instruction& instruction) {
  const auto& form = instruction.as<LookupForm>();
  const bool by_index = form.mode == LookupForm::Mode::by_index;
  LaneMask missed = execution.lanes;
  for (TextureObjects objects(execution, instruction, false, instruction.sources.size());
       objects.next();) {
    if (texture::suits(objects.texture(), form.geometry, by_index)) {
      WarpLookup(execution, instruction, objects.texture(), objects.lanes).run();
      missed &= ~objects.lanes;
    } else {
      objects.report(
          {.kind = TextureFault::Kind::geometry, .geometry = form.geometry, .by_index = by_index},
          first_lane(objects.lanes));
    }
  }
  if (missed != 0) [[unlikely]]
    for (const Slot result : instruction.results)
      execution.write(execution.target(result), {}, missed);
}

LookupForm take_lookup_form(Decoder& decoder) {
  using enum LookupForm::Mode;
  LookupForm form{.geometry = take_geometry(decoder)};
  if (decoder.opcode().base() == "tld4") {
    const auto channel = decoder.take_one_of({"r", "g", "b", "a"});
    if (!channel || form.geometry.axes != 2) decoder.refuse();
    form.mode = gather;
    form.gathered_channel = *channel;
  } else {
    form.mode =
        static_cast<LookupForm::Mode>(decoder.take_one_of({"base", "level", "grad"}).value_or(0));
  }
  if (form.mode == by_gradients && form.geometry.cube) decoder.refuse();
  if (decoder.type().name == "f32") return form;
  if (form.mode != base || form.geometry != texture::Geometry{}) decoder.refuse();
  return {.mode = by_index};
}

}  // namespace

bool decode_texture_lookup(Decoder& decoder) {
  using enum LookupForm::Mode;
  if (!decoder.opcode().is_any({"tex", "tld4"})) return false;
  const LookupForm form = take_lookup_form(decoder);
  const ptx::Type coordinate = decoder.type();
  // Further operands would be offsets, or a depth to compare with.
  const std::size_t extras = form.mode == at_level ? 1 : form.mode == by_gradients ? 2 : 0;
  if (!decoder.take("v4") || decoder.opcode().types().front().bits != 32 ||
      decoder.operand_count() != 2 + extras)
    decoder.refuse();

  const ptx::Operand& results = decoder.operand(0);
  const bool asks_residency = results.kind == ptx::Operand::Kind::pair;
  Instruction instruction{
      .execute = look_up_texture,
      .results = decoder.results(asks_residency ? results.items[0] : results),
      .sources = texture_sources(decoder, decoder.operand(1), form.geometry, coordinate)};
  if (instruction.results.size() != 4) decoder.refuse();
  for (std::size_t i = 0; i < extras; ++i) {
    std::vector<Slot> parts = decoder.sources(decoder.operand(2 + i), coordinate);
    parts.resize(form.mode == by_gradients ? 3 : 1, decoder.constant(0));
    instruction.sources.insert(instruction.sources.end(), parts.begin(), parts.end());
  }
  instruction.detail = form;
  decoder.emit(std::move(instruction));
  // Only a sparse array has texels that are not resident.
  if (asks_residency)
    decoder.emit(make_move(decoder.result(results.items[1]), decoder.constant(1), false));
  return true;
}

}  // namespace kata::sim
