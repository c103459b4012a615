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
  const std::uint32_t action = instruction.variant;
  if (action == copies_arrive || action == copies_arrive_counted) land_async_copies(execution);
  LaneValues results{};
  for (Targets targets(execution, instruction, AccessKind::atomic, sizeof(State));
       targets.next();) {
    for (const int lane : Lanes(targets.lanes)) {
      const std::uint64_t offset = targets.offsets[lane];
      const std::uint64_t operand = execution[instruction.sources[1]].lanes[lane];
      const Step step = execution.step(lane_bit(lane));
      if (action != initialize && targets.state[offset] != byte_defined)
        report_use(execution, targets.origin_of(lane, targets.state[offset]), lane, Use::branch);
      State state{};
      std::memcpy(&state, targets.data + offset, sizeof state);
      // Each parity has its own key, so that a late waiter learns nothing of the next phase.
      const std::uint64_t key = (targets.region ? targets.region->address : 0) + offset;

      if (action == initialize) {
        state = {operand, operand, 0};
      } else if (action == test_token || action == test_parity) {
        const std::uint64_t phase =
            action == test_token ? std::bit_cast<State>(operand).phase : operand;
        results[lane] = (phase ^ state.phase) & 1;
        if (results[lane] != 0)
          execution.tell(&Observer::on_depart, step, key + (phase & 1));
        else if (lane == first_lane(targets.lanes))
          execution.poll(key, state.phase);
      } else if (action != invalidate) {
        execution.tell(&Observer::on_arrive, step, key + (state.phase & 1));
        results[lane] = std::bit_cast<std::uint64_t>(state);
        if (action == arrive_and_drop) state.expected -= operand;
        if (action != copies_arrive) state.pending -= operand;
        if (state.pending == 0) state = {state.expected, state.expected, state.phase + 1ULL};
      }
      std::memcpy(targets.data + offset, &state, sizeof state);
      std::memset(targets.state + offset, byte_defined, sizeof state);
    }
  }
  if (!instruction.results.empty()) execution.write(instruction.results[0], results);
}

}  // namespace

bool decode_memory_barrier(Decoder& decoder) {
  const ptx::Opcode& opcode = decoder.opcode();
  const bool for_copies = opcode.base() == "cp" && opcode.has("mbarrier");
  if (opcode.base() != "mbarrier" && !for_copies) return false;
  if (opcode.has("expect_tx")) decoder.refuse();
  Action action = arrive;
  if (for_copies)
    action = opcode.has("noinc") ? copies_arrive_counted : copies_arrive;
  else if (opcode.has("init"))
    action = initialize;
  else if (opcode.has("inval"))
    action = invalidate;
  else if (opcode.has("arrive_drop"))
    action = arrive_and_drop;
  else if (opcode.has("test_wait") || opcode.has("try_wait"))
    action = opcode.has("parity") ? test_parity : test_token;
  else if (!opcode.has("arrive"))
    decoder.refuse();

  const std::size_t address = for_copies || action == initialize || action == invalidate ? 0 : 1;
  Instruction instruction = decoder.access(operate, decoder.operand(address), decoder.space());
  instruction.variant = action;
  instruction.sources.push_back(decoder.operand_count() > address + 1
                                    ? decoder.source(decoder.operand(address + 1))
                                    : decoder.constant(1));
  if (address == 1) instruction.results = {decoder.result(decoder.operand(0))};
  decoder.emit(std::move(instruction));
  return true;
}

}  // namespace kata::sim
