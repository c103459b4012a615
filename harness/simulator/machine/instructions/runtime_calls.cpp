// Calls to CUDA's device runtime, which the launch's DeviceRuntime answers a thread at a time.
#include <algorithm>

#include "simulator/machine/addressing.hpp"
#include "simulator/machine/device_runtime.hpp"
#include "simulator/machine/instructions/families.hpp"

namespace kata::sim {
namespace {

constexpr std::string_view runtime_prefix = "__cudaCDP2", per_thread_suffix = "_ptsz";

class LaneCall : public DeviceCall {
 public:
  LaneCall(Execution& execution, const Instruction& call, int lane)
      : execution_(execution), lane_(lane) {
    name = call.as<std::string_view>();
    has_stream_per_thread = name.ends_with(per_thread_suffix);
    if (has_stream_per_thread) name.remove_suffix(per_thread_suffix.size());
    for (const Slot source : call.sources) arguments.push_back(execution[source][lane]);
    block = execution.block.index;
    thread = execution.warp->index * warp_size + lane;
    is_rehearsal = execution.run.options.is_rehearsal;
    frames = execution.machine.calls.frames(execution.step().site);
  }

  void store(std::uint64_t address, std::span<const std::byte> bytes) override {
    Values addresses;
    addresses.set(lane_, address);
    for (std::size_t offset = 0; offset < bytes.size(); ++offset) {
      Register value;
      value.set(lane_, std::to_integer<std::uint64_t>(bytes[offset]));
      Targets targets(execution_, addresses, static_cast<std::int64_t>(offset), Space::generic,
                      lane_bit(lane_), AccessKind::store, 1, 1);
      if (!targets.next()) return;
      targets.store(std::array<const Register*, 1>{&value}, {1});
    }
  }

  std::uint64_t allocate(std::size_t bytes) override {
    const Region* region = execution_.run.allocate(bytes);
    return region == nullptr ? 0 : region->address;
  }

  void release(std::uint64_t pointer) override { free_from_heap(execution_, lane_, pointer); }

  [[nodiscard]] std::string_view symbol_at(std::uint64_t address) const override {
    return execution_.machine.functions.name_at(address);
  }

  void enqueue(std::size_t index) override {
    execution_.tell(&Observer::on_enqueue, execution_.step(lane_bit(lane_)), index);
  }

 private:
  Execution& execution_;
  int lane_;
};

void call_runtime(Execution& execution, const Instruction& call) {
  DeviceRuntime* runtime = execution.run.launch.device_runtime;
  if (runtime == nullptr) execution.halt(Halt::Reason::unsupported, "dynamic parallelism");
  if (!execution.take_floor()) return;
  for (const Slot source : call.sources) require_defined(execution, source, Use::branch);
  LaneValues results{};
  for (const int lane : Lanes(execution.lanes)) {
    LaneCall lane_call(execution, call, lane);
    results[lane] = runtime->answer(lane_call);
  }
  execution.changed_global_memory = true;
  if (!call.results.empty()) execution.write(call.results[0], results);
}

/// The sources of a call, with each struct loaded into registers in its place among them.
std::vector<Slot> spread_structs(Decoder& decoder, const Signature& signature,
                                 const std::vector<Slot>& registers) {
  const Instruction word{.sources = {Slot{}}, .role = Role::load, .memory = {.element = {4}}};
  std::vector<Slot> sources;
  auto next = registers.begin();
  for (const Parameter& area : signature.arguments) {
    if (!area) sources.push_back(*next++);
    for (std::uint32_t offset = 0; area && offset + 4 <= area->bytes; offset += 4)
      sources.push_back(
          decoder.emit_helper(make_local_access(word, {.area = *area, .offset = offset})));
  }
  return sources;
}

}  // namespace

std::optional<Instruction> make_runtime_call(Decoder& decoder, std::string_view symbol,
                                             const Signature& signature,
                                             std::vector<Slot>& sources) {
  if (!symbol.starts_with(runtime_prefix)) return std::nullopt;
  sources = spread_structs(decoder, signature, sources);
  return Instruction{
      .execute = call_runtime,
      .detail = symbol.substr(runtime_prefix.size()),
      .effects = {.writes_anywhere = true, .unrepeatable = true, .calls_runtime = true}};
}

}  // namespace kata::sim
