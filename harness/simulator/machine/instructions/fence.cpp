// Fences, and the hints that change no result.

#include "simulator/machine/execution.hpp"
#include "simulator/machine/instructions/families.hpp"

namespace kata::sim {
namespace {

void fence(Execution& execution, const Instruction& instruction) {
  const bool block_scope = instruction.effects.orders < Distance::blocks;
  execution.tell(&Observer::on_fence, execution.step(), block_scope);
}

Instruction decode_barrier_in_memory(Decoder& decoder) {
  // It orders one thread's accesses through two addresses of one byte, and nothing between threads.
  if (decoder.take("proxy") && decoder.take("alias")) return {.execute = do_nothing};
  if (decoder.opcode().has("proxy")) decoder.refuse();
  decoder.take(decoder.opcode().base() == "membar" ? "gl" : "sc");
  const Ordering ordering = decoder.take_ordering();
  // Every atomic and volatile read acquires here already, and this fence releases nothing.
  if (decoder.opcode().has("acquire")) return {.execute = do_nothing};
  return {.execute = fence, .effects = {.orders = reach_of(ordering)}};
}

}  // namespace

bool decode_fence(Decoder& decoder) {
  const ptx::Opcode& opcode = decoder.opcode();
  if (opcode.is_any({"membar", "fence"})) {
    decoder.emit(decode_barrier_in_memory(decoder));
    return true;
  }
  if (opcode.is_any({"prefetch", "prefetchu", "applypriority"})) {
    decoder.take_space();
    decoder.take_one_of({"L1", "L2"});
    decoder.take_cache_hints();
  } else if (opcode.base() == "createpolicy") {
    decoder.take_one_of({"fractional", "range", "cvt"});
    decoder.take_one_of({"global", "L2"});
    decoder.take_cache_hints();  // The first priority,
    decoder.take_cache_hints();  // and the second.
  } else if (opcode.base() == "pmevent") {
    decoder.take("mask");
  } else if (opcode.base() != "nanosleep") {
    return false;
  }
  decoder.emit({.execute = do_nothing, .effects = {.self_contained = true}});
  return true;
}

}  // namespace kata::sim
