// The device functions that the driver provides: printf, assert, malloc and free.
#include <algorithm>
#include <cstdio>
#include <cstring>

#include "simulator/machine/address_layout.hpp"
#include "simulator/machine/addressing.hpp"
#include "simulator/machine/instructions/families.hpp"

namespace kata::sim {
namespace {

std::uint64_t argument(const Execution& execution, const Instruction& call, int index, int lane) {
  return execution[call.sources[index]][lane];
}

/// Zero if the address is bad.
std::uint64_t read(Execution& execution, int lane, std::uint64_t address, int bytes) {
  Values addresses;
  addresses.set(lane, address);
  Targets targets(execution, addresses, 0, Space::generic, lane_bit(lane), AccessKind::load, bytes,
                  1);
  if (!targets.next()) return 0;
  std::uint64_t value = 0;
  std::array<ByteState, sizeof value> states;
  targets.read(lane, reinterpret_cast<std::byte*>(&value), states.data());
  const Taint taint = targets.taint_in(lane, states.data(), {static_cast<std::uint8_t>(bytes)});
  if (taint.bytes != 0) report_use(execution, taint.origin, lane, Use::print);
  return value;
}

template <class Value>
std::string formatted(const std::string& conversion, Value value) {
  std::string text(std::max(0, std::snprintf(nullptr, 0, conversion.c_str(), value)), '\0');
  std::snprintf(text.data(), text.size() + 1, conversion.c_str(), value);
  return text;
}

std::string read_text(Execution& execution, int lane, std::uint64_t address) {
  if (address == 0) return "(null)";
  std::string text;
  while (const auto c = static_cast<char>(read(execution, lane, address++, 1))) text += c;
  return text;
}

/// The arguments of a `printf` lie in the stack. It forgets them once they are printed, so bytes
/// that nothing has written there are an argument that was left out, or is too short.
class Arguments {
 public:
  Arguments(Execution& execution, int lane, std::uint64_t address)
      : execution_(execution), lane_(lane), first_(address), next_(address) {}

  std::uint64_t take(int bytes) {
    ++count;
    const std::uint64_t address = align_up(next_, bytes);
    next_ = address + bytes;
    if (first_ != 0 && (!is_in_stack() || was_written(address, bytes)))
      return read(execution_, lane_, address, bytes);
    execution_.tell(&Observer::on_fault, Fault{.kind = Fault::Kind::print_argument,
                                               .step = execution_.step(lane_bit(lane_)),
                                               .size = static_cast<std::uint32_t>(bytes),
                                               .given = count});
    return 0;
  }

  void forget() const {
    Stack& stack = execution_.warp->stack;
    if (is_in_stack() && place_of(next_) <= stack.bytes())
      stack.forget(place_of(first_), next_ - first_, lane_bit(lane_));
  }

  int count = 0;

 private:
  static std::size_t place_of(std::uint64_t address) {
    return layout::local_start(address) + layout::local_offset(address);
  }

  /// Where an unoptimised build has put them, and not in a variable of the program's.
  [[nodiscard]] bool is_in_stack() const {
    return layout::tag_of(first_) == layout::local_tag && layout::local_variable(first_) == 0 &&
           execution_.frame->function->program->syntax().is_debug;
  }

  [[nodiscard]] bool was_written(std::uint64_t address, int bytes) const {
    const Stack& stack = execution_.warp->stack;
    if (place_of(address) + bytes > stack.bytes()) return false;
    std::array<std::byte, sizeof address> data;
    std::array<ByteState, sizeof address> states{};
    stack.read(lane_, place_of(address), bytes, data.data(), states.data());
    return std::ranges::count(states, byte_never_written) == 0;
  }

  Execution& execution_;
  int lane_;
  std::uint64_t first_, next_;
};

/// Appends one lane's line, which the host's printf makes a conversion at a time.
int print_lane(Execution& execution, int lane, const std::string& format, std::uint64_t address,
               std::string& text) {
  Arguments arguments(execution, lane, address);
  for (std::size_t at = 0; at < format.size();) {
    const std::size_t percent = std::min(format.find('%', at), format.size());
    text.append(format, at, percent - at);
    const std::size_t last = format.find_first_not_of("-+ #0123456789.*hlLzjt", percent + 1);
    if (last == std::string::npos) break;
    at = last + 1;

    std::string flags = "%";
    bool is_wide = false;
    for (const char c : format.substr(percent + 1, last - percent - 1)) {
      if (std::strchr("lLzjt", c) != nullptr)
        is_wide = true;
      else
        flags += c == '*' ? std::to_string(static_cast<int>(arguments.take(4))) : std::string(1, c);
    }
    const char kind = format[last];
    if (std::strchr("fFeEgGaA", kind) != nullptr)
      text += formatted(flags + kind, std::bit_cast<double>(arguments.take(8)));
    else if (kind == 's')
      text += formatted(flags + kind, read_text(execution, lane, arguments.take(8)).c_str());
    else if (kind == 'p')
      text += formatted(flags + kind, reinterpret_cast<void*>(arguments.take(8)));
    else if (std::strchr("diouxX", kind) != nullptr && is_wide)
      text += formatted(flags + "ll" + kind, static_cast<long long>(arguments.take(8)));
    else if (std::strchr("diouxXc", kind) != nullptr)
      text += formatted(flags + kind, static_cast<int>(arguments.take(4)));
    else
      text += kind == '%' ? "%" : format.substr(percent, at - percent);
  }
  arguments.forget();
  return arguments.count;
}

void print(Execution& execution, const Instruction& call) {
  LaneValues counts{};
  std::string text;
  for (const int lane : Lanes(execution.lanes))
    counts[lane] =
        print_lane(execution, lane, read_text(execution, lane, argument(execution, call, 0, lane)),
                   argument(execution, call, 1, lane), text);
  execution.tell(&Observer::on_print, text);
  if (!call.results.empty()) execution.write(call.results[0], counts);
}

void fail_assertion(Execution& execution, const Instruction& call) {
  const int lane = first_lane(execution.lanes);
  execution.halt(Halt::Reason::assertion,
                 read_text(execution, lane, argument(execution, call, 0, lane)));
}

void allocate(Execution& execution, const Instruction& call) {
  if (!execution.take_floor()) return;
  LaneValues pointers{};
  for (const int lane : Lanes(execution.lanes))
    if (const Region* region = execution.run.allocate(argument(execution, call, 0, lane)))
      pointers[lane] = region->address;
    else
      execution.run.failed_malloc = execution.point().site();
  execution.changed_global_memory = true;
  if (!call.results.empty()) execution.write(call.results[0], pointers);
}

void deallocate(Execution& execution, const Instruction& call) {
  if (!execution.take_floor()) return;
  for (const int lane : Lanes(execution.lanes))
    free_from_heap(execution, lane, argument(execution, call, 0, lane));
}

}  // namespace

void free_from_heap(Execution& execution, int lane, std::uint64_t pointer) {
  if (pointer == 0) return;
  Region* region = execution.machine.memory.find(pointer);
  if (region && region->kind == Region::Kind::heap && region->address == pointer && !region->freed)
    execution.run.release(*region);
  else
    execution.tell(&Observer::on_fault, Fault{Fault::Kind::bad_free, execution.step(lane_bit(lane)),
                                              AccessKind::store, region, pointer});
}

std::optional<Instruction> make_system_call(std::string_view name, std::size_t arguments,
                                            std::size_t results) {
  const Handler handler = name == "vprintf" && arguments == 2       ? print
                          : name == "__assertfail" && arguments > 0 ? fail_assertion
                          : name == "malloc" && arguments == 1      ? allocate
                          : name == "free" && arguments == 1        ? deallocate
                                                                    : nullptr;
  if (handler == nullptr || results > 1) return std::nullopt;
  return Instruction{.execute = handler, .effects = {.unrepeatable = handler != fail_assertion}};
}

}  // namespace kata::sim
