// Fences, and the hints that change no result.

#include "simulator/machine/execution.hpp"
#include "simulator/machine/hopper/events.hpp"
#include "simulator/machine/instructions/families.hpp"

namespace kata::sim {
namespace {

void fence(Execution& execution, const Instruction& instruction) {
  const bool block_scope = instruction.effects.orders < Distance::blocks;
  execution.tell(&Observer::on_fence, execution.step(), block_scope);
}

void fence_proxies(Execution& execution, const Instruction& /*instruction*/) {
  tell_async(execution, execution.lanes, ProxyFence{});
}

/// Nothing waits: a launch starts when the last has ended.
void wait_for_last_kernel(Execution& execution, const Instruction& /*instruction*/) {
  execution.tell(&Observer::on_wait_for_last_kernel, execution.step());
}

void let_next_kernel_start(Execution& execution, const Instruction& /*instruction*/) {
  execution.tell(&Observer::on_let_next_kernel_start);
}

Instruction decode_proxy_fence(Decoder& decoder) {
  if (decoder.take("async")) {
    const Space space = decoder.take_space();
    return {.execute = space == Space::global ? do_nothing : fence_proxies};
  }
  // These order accesses to one byte through two addresses, or to a tensor map, of which the
  // simulator keeps no second copy.
  if (!decoder.take_one_of({"alias", "tensormap::generic", "async::generic"})) decoder.refuse();
  decoder.take_ordering();
  return {.execute = decoder.opcode().has("async::generic") ? fence_proxies : do_nothing};
}

Instruction decode_barrier_in_memory(Decoder& decoder) {
  decoder.take_one_of(
      {"mbarrier_init", "sync_restrict::shared::cta", "sync_restrict::shared::cluster"});
  if (decoder.take("proxy")) return decode_proxy_fence(decoder);
  decoder.take(decoder.opcode().base() == "membar" ? "gl" : "sc");
  const Ordering ordering = decoder.take_ordering();
  // In a kernel that has such a fence, every read of a signal acquires. It releases nothing.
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
  if (opcode.base() == "griddepcontrol") {
    const auto waits = decoder.take_one_of({"launch_dependents", "wait"});
    decoder.emit({.execute = waits == 1 ? wait_for_last_kernel : let_next_kernel_start});
    return true;
  }
  if (opcode.is_any({"prefetch", "prefetchu", "applypriority"})) {
    decoder.take_space();
    decoder.take_one_of({"L1", "L2", "tensormap"});
    decoder.take_cache_hints();
  } else if (opcode.base() == "createpolicy") {
    decoder.take_one_of({"fractional", "range", "cvt"});
    decoder.take_one_of({"global", "L2"});
    decoder.take_cache_hints();  // The first priority,
    decoder.take_cache_hints();  // and the second.
  } else if (opcode.base() == "setmaxnreg") {
    decoder.take_one_of({"inc", "dec"});
    decoder.take("sync");
    decoder.take("aligned");
  } else if (opcode.base() == "pmevent") {
    decoder.take("mask");
  } else if (opcode.base() != "nanosleep") {
    return false;
  }
  decoder.emit({.execute = do_nothing, .effects = {.self_contained = true}});
  return true;
}

}  // namespace kata::sim
