// mbarrier: the barrier in shared memory behind cuda::barrier and cuda::pipeline. A phase ends when
// all its arrivals have come, and as many bytes as were expected.

#include "simulator/machine/instructions/memory_barrier.hpp"

#include <bit>
#include <cstring>

#include "simulator/machine/addressing.hpp"
#include "simulator/machine/hopper/cluster.hpp"
#include "simulator/machine/hopper/events.hpp"
#include "simulator/machine/hopper/shared_addresses.hpp"
#include "simulator/machine/instructions/families.hpp"

namespace kata::sim {
namespace {

struct BarrierOperation {
  enum Action : std::uint8_t {
    initialize,
    invalidate,
    arrive,
    arrive_and_drop,
    expect_bytes,
    complete_bytes,
    copies_arrive,
    copies_arrive_counted,
    test_token,
    test_parity
  };
  Action action = arrive;
  bool also_expects = false;  ///< An arrival's operand is bytes, and it counts once.
};

/// One lane's view of the object.
class BarrierObject {
 public:
  BarrierObject(Execution& execution, Targets& targets, int lane)
      : execution_(execution), targets_(targets), lane_(lane), region_(targets.access.region) {
    if (region_ == nullptr || region_->space != Space::shared)
      execution.halt(Halt::Reason::unsupported, "an `mbarrier` outside shared memory");
    offset_ = targets.access.offset(lane);
    targets.read(lane, reinterpret_cast<std::byte*>(&state_), known_.data());
  }

  [[nodiscard]] std::uint64_t token() const { return std::bit_cast<std::uint64_t>(state_); }

  void require_initialized() {
    if (known_[0] != byte_defined)
      report_use(execution_, targets_.origin_of(lane_, known_[0]), lane_, Use::branch);
  }

  void initialize(std::uint64_t arrivals) {
    state_ = {arrivals, arrivals, 0, 0};
    store(BarrierUse::Action::initialize, 0, false);
  }

  void expect(std::uint32_t bytes) {
    state_.bytes += bytes;
    store(BarrierUse::Action::expect, bytes, end_phase());
  }

  void deliver(std::uint32_t bytes) {
    release();
    state_.bytes -= bytes;
    store(BarrierUse::Action::deliver, bytes, end_phase());
  }

  void arrive(std::uint32_t count, bool drops) {
    release();
    if (drops) state_.expected -= count;
    state_.pending -= count;
    store(BarrierUse::Action::arrive, 0, end_phase());
  }

  /// Whether the phase of this parity is over, for lanes that all ask the same.
  bool test(std::uint64_t parity, LaneMask lanes) {
    const bool is_over = ((parity ^ state_.phase) & 1) != 0;
    if (is_over) {
      execution_.tell(&Observer::on_depart, execution_.step(lanes), key(parity));
      if (volume(execution_.run.launch.cluster) > 1)
        execution_.tell(&Observer::on_depart, execution_.step(lanes), other_blocks_key);
    } else if ((lanes & lane_bit(first_lane(targets_.lanes()))) != 0) {
      execution_.poll(key(0), state_.phase);
      execution_.barrier_polls += is_asynchronous();
    }
    const auto action = is_over ? BarrierUse::Action::pass : BarrierUse::Action::wait;
    tell_async(execution_, lanes, BarrierUse{action, region_, key(0), state_});
    return is_over;
  }

 private:
  [[nodiscard]] bool is_asynchronous() const {
    return execution_.run.kernel.info.conduct.is_asynchronous;
  }

  /// Each parity has its own key, so that a late waiter learns nothing of the next phase.
  [[nodiscard]] std::uint64_t key(std::uint64_t phase) const {
    return region_->address + offset_ + (phase & 1);
  }

  void release() {
    const Step step = execution_.step(lane_bit(lane_));
    execution_.tell(&Observer::on_arrive, step, key(state_.phase));
    if (is_remote(execution_, *region_))
      execution_.tell(&Observer::on_arrive, step, other_blocks_key);
  }

  bool end_phase() {
    if (state_.pending != 0 || state_.bytes != 0) return false;
    state_ = {state_.expected, state_.expected, 0, state_.phase + 1ULL};
    return true;
  }

  void store(BarrierUse::Action action, std::uint32_t bytes, bool ends_phase) {
    std::memcpy(region_->data + offset_, &state_, sizeof state_);
    region_->states->define(offset_, sizeof state_);
    // A pipeline's turns all end in waits, and this is how the grid knows that it gets on.
    execution_.changed_global_memory |= is_asynchronous();
    tell_async(execution_, lane_bit(lane_),
               BarrierUse{action, region_, key(0), state_, bytes, ends_phase});
  }

  Execution& execution_;
  Targets& targets_;
  int lane_;
  Region* region_;
  std::uint64_t offset_ = 0;
  BarrierState state_{};
  std::array<ByteState, sizeof(BarrierState)> known_{};
};

void test_barrier(Execution& execution, const Instruction& instruction) {
  const bool has_token = instruction.as<BarrierOperation>().action == BarrierOperation::test_token;
  const Values& operands = execution[instruction.sources[1]];
  const auto parity_of = [&](int lane) -> std::uint64_t {
    return (has_token ? std::bit_cast<BarrierState>(operands[lane]).phase : operands.low[lane]) & 1;
  };
  if (!has_token) require_defined(execution, instruction.sources[1], Use::branch);
  LaneValues results{};
  for (Targets targets(execution, instruction, AccessKind::atomic, sizeof(BarrierState));
       targets.next();) {
    for (LaneMask remaining = targets.lanes(), alike = 0; remaining != 0; remaining &= ~alike) {
      const int leader = first_lane(remaining);
      alike = 0;
      for (const int lane : Lanes(remaining))
        if (targets.access.offset(lane) == targets.access.offset(leader) &&
            parity_of(lane) == parity_of(leader))
          alike |= lane_bit(lane);
      BarrierObject barrier(execution, targets, leader);
      barrier.require_initialized();
      const bool is_over = barrier.test(parity_of(leader), alike);
      for (const int lane : Lanes(alike)) results[lane] = is_over;
    }
  }
  execution.write(instruction.results[0], results);
}

void change_barrier(Execution& execution, const Instruction& instruction) {
  using enum BarrierOperation::Action;
  const auto [action, also_expects] = instruction.as<BarrierOperation>();
  if (action == copies_arrive || action == copies_arrive_counted)
    complete_operations(execution, -1);
  LaneValues tokens{};
  for (Targets targets(execution, instruction, AccessKind::atomic, sizeof(BarrierState));
       targets.next();) {
    for (const int lane : Lanes(targets.lanes())) {
      const std::uint32_t operand = execution[instruction.sources[1]].low[lane];
      BarrierObject barrier(execution, targets, lane);
      if (action != initialize) barrier.require_initialized();
      tokens[lane] = barrier.token();
      if (action == expect_bytes || also_expects) barrier.expect(operand);
      if (action == initialize)
        barrier.initialize(operand);
      else if (action == complete_bytes)
        barrier.deliver(operand);
      else if (action != invalidate && action != expect_bytes)
        barrier.arrive(action == copies_arrive ? 0
                       : also_expects          ? 1
                                               : operand,
                       action == arrive_and_drop);
    }
  }
  if (!instruction.results.empty()) execution.write(instruction.results[0], tokens);
}

void read_pending_count(Execution& execution, const Instruction& instruction) {
  LaneValues counts{};
  for (const int lane : Lanes(execution.lanes))
    counts[lane] = std::bit_cast<BarrierState>(execution[instruction.sources[0]][lane]).pending;
  execution.write(instruction.results[0], counts);
}

BarrierOperation take_barrier_operation(Decoder& decoder) {
  using enum BarrierOperation::Action;
  if (decoder.opcode().base() == "cp") {
    if (!decoder.take("async") || !decoder.take("mbarrier") || !decoder.take("arrive"))
      decoder.refuse();
    return {decoder.take("noinc") ? copies_arrive_counted : copies_arrive};
  }
  if (decoder.take_one_of({"test_wait", "try_wait"}))
    return {decoder.take("parity") ? test_parity : test_token};
  const auto which =
      decoder.take_one_of({"init", "inval", "arrive", "arrive_drop", "expect_tx", "complete_tx"});
  if (!which) decoder.refuse();
  decoder.take("noComplete");
  return {BarrierOperation::Action(*which), decoder.take("expect_tx")};
}

}  // namespace

void deliver_bytes(Execution& execution, int lane, std::uint64_t barrier, std::uint32_t bytes) {
  Values address;
  address.fill(barrier);
  Targets targets(execution, address, 0, Space::shared, lane_bit(lane), AccessKind::atomic,
                  sizeof(BarrierState), sizeof(BarrierState));
  if (!targets.next()) return;
  BarrierObject object(execution, targets, lane);
  object.require_initialized();
  object.deliver(bytes);
}

bool decode_memory_barrier(Decoder& decoder) {
  using enum BarrierOperation::Action;
  const ptx::Opcode& opcode = decoder.opcode();
  if (opcode.base() != "mbarrier" && !(opcode.base() == "cp" && opcode.has("mbarrier")))
    return false;
  if (decoder.take("pending_count")) {
    decoder.emit({.execute = read_pending_count,
                  .results = {decoder.result(decoder.operand(0))},
                  .sources = {decoder.source(decoder.operand(1))}});
    return true;
  }
  const BarrierOperation operation = take_barrier_operation(decoder);
  decoder.take_ordering();  // A relaxed arrival counts as a release, and such a wait acquires.
  const bool tests = operation.action == test_token || operation.action == test_parity;
  const std::size_t address =
      tests || operation.action == arrive || operation.action == arrive_and_drop ? 1 : 0;
  Instruction instruction = decoder.access(tests ? test_barrier : change_barrier,
                                           decoder.operand(address), decoder.take_space());
  instruction.detail = operation;
  instruction.effects = {
      .asynchronous = has_real_shared_addresses(decoder.function().program->syntax().capability),
      .orders = Distance::warps};
  instruction.sources.push_back(decoder.operand_count() > address + 1
                                    ? decoder.source(decoder.operand(address + 1))
                                    : decoder.constant(1));
  if (address == 1) instruction.results = {decoder.result(decoder.operand(0))};
  decoder.emit(std::move(instruction));
  return true;
}

}  // namespace kata::sim
