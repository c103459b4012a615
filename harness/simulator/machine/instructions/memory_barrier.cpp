// mbarrier: the barrier in shared memory behind cuda::barrier and cuda::pipeline.
#include <cstring>

#include "simulator/machine/addressing.hpp"
#include "simulator/machine/instructions/families.hpp"

namespace kata::sim {
namespace {

/// The object's 64 bits, which PTX leaves opaque. An arrival's token is a copy of them.
struct State {
  std::uint64_t expected : 21, pending : 21, phase : 22;
};

enum Action : std::uint8_t {
  initialize,
  invalidate,
  arrive,
  arrive_and_drop,
  copies_arrive,
  copies_arrive_counted,
  test_token,
  test_parity
};

void operate(Execution& execution, const Instruction& instruction) {
  const auto action = instruction.as<Action>();
  if (action == copies_arrive || action == copies_arrive_counted)
    complete_operations(execution, -1);
  LaneValues results{};
  for (Targets targets(execution, instruction, AccessKind::atomic, sizeof(State));
       targets.next();) {
    const Region* region = targets.access.region;
    if (region == nullptr || region->space != Space::shared)
      execution.halt(Halt::Reason::unsupported, "an `mbarrier` outside shared memory");
    for (const int lane : Lanes(targets.lanes())) {
      const std::uint64_t offset = targets.access.offset(lane);
      const Values& operands = execution[instruction.sources[1]];
      const std::uint64_t operand = action == test_token ? operands[lane] : operands.low[lane];
      const Step step = execution.step(lane_bit(lane));
      State state{};
      std::array<ByteState, sizeof state> known;
      targets.read(lane, reinterpret_cast<std::byte*>(&state), known.data());
      if (action != initialize && known[0] != byte_defined)
        report_use(execution, targets.origin_of(lane, known[0]), lane, Use::branch);
      // Each parity has its own key, so that a late waiter learns nothing of the next phase.
      const std::uint64_t key = region->address + offset;

      if (action == initialize) {
        state = {operand, operand, 0};
      } else if (action == test_token || action == test_parity) {
        const std::uint64_t phase =
            action == test_token ? std::bit_cast<State>(operand).phase : operand;
        results[lane] = (phase ^ state.phase) & 1;
        if (results[lane] != 0)
          execution.tell(&Observer::on_depart, step, key + (phase & 1));
        else if (lane == first_lane(targets.lanes()))
          execution.poll(key, state.phase);
      } else if (action != invalidate) {
        execution.tell(&Observer::on_arrive, step, key + (state.phase & 1));
        results[lane] = std::bit_cast<std::uint64_t>(state);
        if (action == arrive_and_drop) state.expected -= operand;
        if (action != copies_arrive) state.pending -= operand;
        if (state.pending == 0) state = {state.expected, state.expected, state.phase + 1ULL};
      }
      std::memcpy(region->data + offset, &state, sizeof state);
      region->states->define(offset, sizeof state);
    }
  }
  if (!instruction.results.empty()) execution.write(instruction.results[0], results);
}

}  // namespace

bool decode_memory_barrier(Decoder& decoder) {
  const ptx::Opcode& opcode = decoder.opcode();
  const bool for_copies = opcode.base() == "cp" && opcode.has("mbarrier");
  if (opcode.base() != "mbarrier" && !for_copies) return false;
  Action action = arrive;
  if (for_copies) {
    if (!decoder.take("async") || !decoder.take("mbarrier") || !decoder.take("arrive"))
      decoder.refuse();
    action = decoder.take("noinc") ? copies_arrive_counted : copies_arrive;
  } else if (decoder.take_one_of({"test_wait", "try_wait"})) {
    action = decoder.take("parity") ? test_parity : test_token;
    decoder.take("acquire");
  } else if (const auto which = decoder.take_one_of({"init", "inval", "arrive", "arrive_drop"})) {
    action = Action(*which);
    decoder.take("noComplete");
    decoder.take("release");
  } else {
    decoder.refuse();
  }
  decoder.take("cta");
  const std::size_t address = for_copies || action == initialize || action == invalidate ? 0 : 1;
  Instruction instruction = decoder.access(operate, decoder.operand(address), decoder.take_space());
  instruction.detail = action;
  instruction.effects.orders = Distance::warps;
  instruction.sources.push_back(decoder.operand_count() > address + 1
                                    ? decoder.source(decoder.operand(address + 1))
                                    : decoder.constant(1));
  if (address == 1) instruction.results = {decoder.result(decoder.operand(0))};
  decoder.emit(std::move(instruction));
  return true;
}

}  // namespace kata::sim
