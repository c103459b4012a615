// The device functions that the driver provides: printf, assert, malloc and free.
#include <algorithm>
#include <cstdio>
#include <cstring>

#include "simulator/machine/addressing.hpp"
#include "simulator/machine/instructions/families.hpp"

namespace kata::sim {
namespace {

/// The default size of the device heap.
constexpr std::uint64_t largest_malloc = 8 << 20;

std::uint64_t argument(const Execution& execution, const Instruction& call, int index, int lane) {
  return execution[call.sources[index]].lanes[lane];
}

/// Zero if the address is bad.
std::uint64_t read(Execution& execution, int lane, std::uint64_t address, int bytes) {
  Register value;
  value.lanes.fill(address);
  Targets targets(execution, value.lanes, 0, Space::generic, lane_bit(lane), AccessKind::load,
                  bytes, 1);
  if (!targets.next()) return 0;
  load_element(execution, targets, 0, bytes, false, value);
  if (const Taint taint = taint_of(execution, value, lane); taint.bytes != 0)
    report_use(execution, taint.origin, lane, Use::print);
  return value.lanes[lane];
}

std::string read_text(Execution& execution, int lane, std::uint64_t address) {
  if (address == 0) return "(null)";
  std::string text;
  while (const auto c = static_cast<char>(read(execution, lane, address++, 1))) text += c;
  return text;
}

/// Prints one lane's line through the host's printf, a conversion at a time.
int print_lane(Execution& execution, int lane, const std::string& format, std::uint64_t arguments) {
  int count = 0;
  const auto next = [&](int bytes) {
    ++count;
    arguments = align_up(arguments, bytes) + bytes;
    return read(execution, lane, arguments - bytes, bytes);
  };
  for (std::size_t at = 0; at < format.size();) {
    const std::size_t percent = std::min(format.find('%', at), format.size());
    std::fwrite(format.data() + at, 1, percent - at, stdout);
    const std::size_t last = format.find_first_not_of("-+ #0123456789.*hlLzjt", percent + 1);
    if (last == std::string::npos) break;
    at = last + 1;

    std::string flags = "%";
    bool is_wide = false;
    for (const char c : format.substr(percent + 1, last - percent - 1)) {
      if (std::strchr("lLzjt", c) != nullptr)
        is_wide = true;
      else
        flags += c == '*' ? std::to_string(static_cast<int>(next(4))) : std::string(1, c);
    }
    const char kind = format[last];
    if (std::strchr("fFeEgGaA", kind) != nullptr)
      std::printf((flags + kind).c_str(), std::bit_cast<double>(next(8)));
    else if (kind == 's')
      std::printf((flags + kind).c_str(), read_text(execution, lane, next(8)).c_str());
    else if (kind == 'p')
      std::printf((flags + kind).c_str(), reinterpret_cast<void*>(next(8)));
    else if (std::strchr("diouxX", kind) != nullptr && is_wide)
      std::printf((flags + "ll" + kind).c_str(), static_cast<long long>(next(8)));
    else if (std::strchr("diouxXc", kind) != nullptr)
      std::printf((flags + kind).c_str(), static_cast<int>(next(4)));
    else
      std::fputs(kind == '%' ? "%" : format.substr(percent, at - percent).c_str(), stdout);
  }
  return count;
}

void print(Execution& execution, const Instruction& call) {
  LaneValues counts{};
  for (const int lane : Lanes(execution.options.silent ? 0 : execution.lanes))
    counts[lane] =
        print_lane(execution, lane, read_text(execution, lane, argument(execution, call, 0, lane)),
                   argument(execution, call, 1, lane));
  if (!call.results.empty()) execution.write(call.results[0], counts);
}

void fail_assertion(Execution& execution, const Instruction& call) {
  const int lane = first_lane(execution.lanes);
  execution.halt(Halt::Reason::assertion,
                 read_text(execution, lane, argument(execution, call, 0, lane)));
}

void allocate(Execution& execution, const Instruction& call) {
  LaneValues pointers{};
  for (const int lane : Lanes(execution.lanes)) {
    const std::uint64_t size = argument(execution, call, 0, lane);
    if (size > largest_malloc) continue;
    Region& region = execution.machine.memory.allocate(size, Region::Kind::heap);
    region.name = "a block from malloc";
    pointers[lane] = region.address;
  }
  execution.changed_global_memory = true;
  if (!call.results.empty()) execution.write(call.results[0], pointers);
}

void deallocate(Execution& execution, const Instruction& call) {
  // A silent run is undone afterwards, and a free could not be.
  for (const int lane : Lanes(execution.options.silent ? 0 : execution.lanes)) {
    const std::uint64_t pointer = argument(execution, call, 0, lane);
    if (pointer == 0) continue;
    Region* region = execution.machine.memory.find(pointer);
    if (region && region->kind == Region::Kind::heap && region->address == pointer &&
        !region->freed)
      execution.machine.memory.release(*region);
    else
      execution.tell(&Observer::on_fault,
                     Fault{Fault::Kind::bad_free, execution.step(lane_bit(lane)), AccessKind::store,
                           region, pointer});
  }
}

}  // namespace

Handler find_system_call(std::string_view name, std::size_t arguments, std::size_t results) {
  if (results > 1) return nullptr;
  if (name == "vprintf" && arguments == 2) return print;
  if (name == "__assertfail" && arguments > 0) return fail_assertion;
  if (name == "malloc" && arguments == 1) return allocate;
  if (name == "free" && arguments == 1) return deallocate;
  return nullptr;
}

}  // namespace kata::sim
