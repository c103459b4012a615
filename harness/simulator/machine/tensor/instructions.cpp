// wmma, mma, ldmatrix and movmatrix: the instructions in which a warp works on one matrix.
#include "simulator/machine/addressing.hpp"
#include "simulator/machine/instructions/families.hpp"
#include "simulator/machine/tensor/forms.hpp"
#include "simulator/machine/tensor/tracked_registers.hpp"

namespace kata::sim {
namespace {

using namespace tensor;

constexpr int word_bytes = 8;

/// Part of a warp gets a finding, and zeros.
template <Handler handler>
void in_whole_warp(Execution& execution, const Instruction& instruction) {
  if (execution.lanes == all_lanes) return handler(execution, instruction);
  execution.tell(&Observer::on_mask_fault, execution.step(), MaskFault::needs_whole_warp, all_lanes,
                 nullptr);
  for (const Slot result : instruction.results) execution.write(result, {});
}

/// The warp reaches memory as one: no lane races with what another does before or after.
template <Handler handler>
void between_warp_barriers(Execution& execution, const Instruction& instruction) {
  require_defined(execution, instruction.sources[0], Use::address);
  execution.tell(&Observer::on_warp_barrier, execution.step());
  handler(execution, instruction);
  execution.tell(&Observer::on_warp_barrier, execution.step());
}

LaneMask first_lanes(int count) { return count < warp_size ? lane_bit(count) - 1 : all_lanes; }

void load_words(Execution& execution, Targets targets, int bytes, TrackedRegisters& loaded) {
  std::vector<Register> words(bytes / word_bytes);
  while (targets.next()) {
    if (targets.is_observed()) execution.tell(&Observer::on_access, targets.access());
    for (std::size_t word = 0; word < words.size(); ++word)
      load_element(execution, targets, word * word_bytes, word_bytes, false, words[word]);
  }
  for (const Register& word : words) loaded.append(execution, word);
}

/// One round of a WMMA load or store, whose sources are the address, the stride and any values.
Targets chunk_targets(Execution& execution, const Instruction& instruction,
                      const Transfer& transfer, int first_chunk, AccessKind kind) {
  require_defined(execution, instruction.sources[1], Use::address);
  LaneValues addresses = execution[instruction.sources[0]].lanes;
  const LaneValues& strides = execution[instruction.sources[1]].lanes;
  for (int lane = 0; lane < warp_size; ++lane)
    addresses[lane] +=
        transfer.offset(first_chunk + lane, static_cast<std::int32_t>(strides[lane]));
  const std::uint32_t bytes = transfer.chunk_bytes();
  const LaneMask lanes = first_lanes(transfer.chunks() - first_chunk);
  return {execution, addresses, instruction.offset, instruction.space, lanes, kind, bytes, bytes};
}

void load_fragment(Execution& execution, const Instruction& instruction) {
  const Transfer transfer = find_transfer(*instruction.opcode).value();
  TrackedRegisters data;
  for (int chunk = 0; chunk < transfer.chunks(); chunk += warp_size)
    load_words(execution, chunk_targets(execution, instruction, transfer, chunk, AccessKind::load),
               transfer.chunk_bytes(), data);
  data.rearrange([&](const Registers& words) {
    return transfer.fragment().scatter(transfer.unpack(words), instruction.results.size());
  });
  data.write(execution, instruction.results);
}

void store_fragment(Execution& execution, const Instruction& instruction) {
  const Transfer transfer = find_transfer(*instruction.opcode).value();
  TrackedRegisters data(execution, std::span(instruction.sources).subspan(2));
  data.rearrange(
      [&](const Registers& held) { return transfer.pack(transfer.fragment().gather(held)); });

  // A line of an accumulator has at least 16 bytes, so each chunk is two words.
  for (int chunk = 0, word = 0; chunk < transfer.chunks(); chunk += warp_size, word += 2) {
    const Register low = data.at(word), high = data.at(word + 1);
    const LaneValues* const values[] = {&low.lanes, &high.lanes};
    for (Targets targets =
             chunk_targets(execution, instruction, transfer, chunk, AccessKind::store);
         targets.next();) {
      if (targets.is_observed()) {
        Access access = targets.access();
        access.values = values;
        execution.tell(&Observer::on_access, access);
        execution.changed_global_memory |= targets.region->space == Space::global;
      }
      store_element(execution, targets, 0, word_bytes, low);
      store_element(execution, targets, word_bytes, word_bytes, high);
    }
  }
}

/// The sources are the registers of A, B and C, each once.
void multiply_fragments(Execution& execution, const Instruction& instruction) {
  const Product product = find_product(*instruction.opcode).value();
  const auto apply = [&](auto operation, std::span<const LaneValues> a) {
    const auto b = a.subspan(product.a.registers()), c = b.subspan(product.b.registers());
    const Matrix d =
        operation(product, product.a.gather(a), product.b.gather(b), product.c.gather(c));
    return product.d.scatter(d, product.d.registers());
  };
  TrackedRegisters data(execution, instruction.sources);
  data.values = apply(multiply, data.values);
  if (data.cause.bytes != 0) data.undefined = apply(spread_marks, data.undefined);
  data.cause = computed_from(execution, data.cause);
  data.write(execution, instruction.results);
}

/// `variant` says whether to transpose.
void load_tiles(Execution& execution, const Instruction& instruction) {
  constexpr int row_bytes = 16;
  const int tiles = static_cast<int>(instruction.results.size());
  TrackedRegisters data;
  load_words(execution,
             {execution, execution[instruction.sources[0]].lanes, instruction.offset,
              instruction.space, first_lanes(8 * tiles), AccessKind::load, row_bytes, row_bytes},
             row_bytes, data);
  data.rearrange([&](const Registers& rows) { return spread_rows(rows, tiles); });
  if (instruction.variant != 0) data.rearrange(transpose_tiles);
  data.write(execution, instruction.results);
}

void transpose_tile(Execution& execution, const Instruction& instruction) {
  TrackedRegisters data(execution, instruction.sources);
  data.rearrange(transpose_tiles);
  data.write(execution, instruction.results);
}

/// Adds a fragment's registers to the sources. WMMA's halves come with repeats, which are dropped.
void add_sources(Decoder& decoder, std::size_t operand, const Fragment& fragment,
                 Instruction& instruction) {
  const Element& element = fragment.element();
  const char* const literal = element.bits == 64 ? "f64" : element.format ? "f32" : "b32";
  const std::vector<Slot> slots =
      decoder.sources(decoder.operand(operand), *ptx::find_type(literal));
  if (std::ssize(slots) < fragment.registers()) decoder.refuse();
  instruction.sources.insert(instruction.sources.end(), slots.begin(),
                             slots.begin() + fragment.registers());
}

Instruction decode_product(Decoder& decoder) {
  const std::optional<Product> product = find_product(decoder.opcode());
  if (!product || decoder.operand_count() != 4) decoder.refuse();
  Instruction instruction{.execute = in_whole_warp<multiply_fragments>,
                          .results = decoder.results(decoder.operand(0))};
  if (std::ssize(instruction.results) != product->d.registers()) decoder.refuse();
  add_sources(decoder, 1, product->a, instruction);
  add_sources(decoder, 2, product->b, instruction);
  add_sources(decoder, 3, product->c, instruction);
  return instruction;
}

Instruction decode_transfer(Decoder& decoder) {
  const std::optional<Transfer> transfer = find_transfer(decoder.opcode());
  if (!transfer) decoder.refuse();
  const bool stores = decoder.opcode().has("store");
  Instruction instruction =
      decoder.access(stores ? in_whole_warp<between_warp_barriers<store_fragment>>
                            : in_whole_warp<between_warp_barriers<load_fragment>>,
                     decoder.operand(stores ? 0 : 1), decoder.space());
  instruction.sources.push_back(decoder.operand_count() > 2
                                    ? decoder.source(decoder.operand(2))
                                    : decoder.constant(transfer->line_length()));
  if (stores)
    add_sources(decoder, 1, transfer->fragment(), instruction);
  else
    instruction.results = decoder.results(decoder.operand(0));
  return instruction;
}

Instruction decode_tile_move(Decoder& decoder) {
  const ptx::Opcode& opcode = decoder.opcode();
  std::vector<Slot> results = decoder.results(decoder.operand(0));
  if (!opcode.has("m8n8") || decoder.type().name != "b16" || results.size() > 4) decoder.refuse();
  if (opcode.base() == "movmatrix") {
    if (results.size() != 1) decoder.refuse();
    return {.execute = in_whole_warp<transpose_tile>,
            .results = std::move(results),
            .sources = {decoder.source(decoder.operand(1))}};
  }
  Instruction instruction = decoder.access(in_whole_warp<between_warp_barriers<load_tiles>>,
                                           decoder.operand(1), decoder.space());
  instruction.results = std::move(results);
  instruction.variant = opcode.has("trans");
  return instruction;
}

}  // namespace

bool decode_tensor(Decoder& decoder) {
  const std::string& base = decoder.opcode().base();
  if (base == "mma" || (base == "wmma" && decoder.opcode().has("mma")))
    decoder.emit(decode_product(decoder));
  else if (base == "wmma")
    decoder.emit(decode_transfer(decoder));
  else if (base == "ldmatrix" || base == "movmatrix")
    decoder.emit(decode_tile_move(decoder));
  else
    return false;
  return true;
}

}  // namespace kata::sim
