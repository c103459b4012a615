// Moves values, with their states, between registers and the memory that Targets has found.

#include <algorithm>
#include <bit>
#include <cstring>

#include "simulator/machine/addressing.hpp"

namespace kata::sim {
namespace {

/// The most that one lane moves at once: four elements of eight bytes.
constexpr std::size_t most_lane_bytes = 32;

/// Each lane's bytes, one lane after another.
struct Packed {
  alignas(32) std::array<std::byte, warp_size * most_lane_bytes> data;
  std::array<ByteState, warp_size * most_lane_bytes> states;
};

/// Calls `visit(lane)`, in a loop that the compiler can unroll if the whole warp takes part.
template <typename Visit>
[[gnu::always_inline]] inline void for_lanes(LaneMask lanes, Visit visit) {
  if (lanes == all_lanes) {
#pragma GCC unroll 8
    for (int lane = 0; lane < warp_size; ++lane) visit(lane);
  } else {
    for (const int lane : Lanes(lanes)) visit(lane);
  }
}

template <typename Number>
void gather_numbers(Values& to, const std::byte* data, const std::uint32_t* offsets,
                    LaneMask lanes) {
  for_lanes(lanes, [&](int lane) {
    Number number;
    std::memcpy(&number, data + offsets[lane], sizeof number);
    if constexpr (sizeof number == 8)
      to.set(lane, number);
    else
      to.low[lane] = static_cast<std::uint32_t>(number);  // NOLINT(bugprone-signed-char-misuse)
  });
}

void gather(Values& to, const std::byte* data, const std::uint32_t* offsets, LaneMask lanes,
            ValueType element) {
  if (element.bytes == 4)
    gather_numbers<std::uint32_t>(to, data, offsets, lanes);
  else if (element.bytes == 8)
    gather_numbers<std::uint64_t>(to, data, offsets, lanes);
  else if (element.bytes == 2)
    (element.is_signed ? gather_numbers<std::int16_t>
                       : gather_numbers<std::uint16_t>)(to, data, offsets, lanes);
  else
    (element.is_signed ? gather_numbers<std::int8_t>
                       : gather_numbers<std::uint8_t>)(to, data, offsets, lanes);
}

/// Fills the upper half of a register that a narrower element was loaded into.
void extend_upwards(Values& values, LaneMask lanes, ValueType element) {
  if (!element.is_wide || element.bytes == 8) return;
  for (const int lane : Lanes(lanes))
    values.set(lane, extend(values.low[lane], 4, element.is_signed));
}

template <std::size_t Bytes>
void pack_numbers(std::byte* to, std::size_t spacing, const Values& values, LaneMask lanes) {
  for_lanes(lanes, [&](int lane) {
    const std::uint64_t number = Bytes == 8 ? values[lane] : values.low[lane];
    std::memcpy(to + lane * spacing, &number, Bytes);
  });
}

bool is_whole_words(std::uint64_t offset, ValueType element) {
  return offset % Stack::word_bytes == 0 && element.bytes >= Stack::word_bytes;
}

bool is_one_word(LaneMask lanes, ValueType element) {
  return lanes == all_lanes && element.bytes == Stack::word_bytes && !element.is_wide;
}

}  // namespace

bool is_defined(const Access& access) {
  const ByteStates& states = *access.region->states;
  bool defined = true;
  if (!states.all_defined())
    access.for_bytes([&](std::uint64_t offset, std::size_t bytes) {
      defined &= states.are_defined(offset, bytes);
    });
  return defined;
}

bool load_stack_words(Execution& execution, std::size_t offset, LaneMask lanes, ValueType element,
                      Register& result) {
  Stack& stack = execution.warp->stack;
  if (!is_whole_words(offset, element)) return false;
  const std::size_t last = offset + element.bytes - Stack::word_bytes;
  if (((stack.undefined(offset) | stack.undefined(last)) & lanes) != 0)
    return is_one_word(lanes, element) && stack.load_marked(offset, result);
  execution.write(result.low, stack.word(offset), lanes);
  if (element.bytes == 8) execution.write(result.high, stack.word(last), lanes);
  extend_upwards(result, lanes, element);
  result.undefined &= ~lanes;
  return true;
}

bool store_stack_words(Execution& execution, std::size_t offset, LaneMask lanes, ValueType element,
                       const Register& value) {
  Stack& stack = execution.warp->stack;
  if (!is_whole_words(offset, element)) return false;
  if ((value.undefined & lanes) != 0)
    return is_one_word(lanes, element) && stack.store_marked(offset, value);
  for (std::size_t half = 0; half < element.bytes; half += Stack::word_bytes) {
    execution.write(stack.word(offset + half), half == 0 ? value.low : value.high, lanes);
    stack.undefined(offset + half) &= ~lanes;
  }
  return true;
}

void Targets::read(int lane, std::byte* data, ByteState* states, int count) {
  const std::uint64_t offset = access.offset(lane), size = access.size, bytes = size * count;
  if (access.region == nullptr) {
    for (std::uint64_t done = 0; done < bytes; done += size)
      execution_.warp->stack.read(lane++, offset + done, size, data + done, states + done);
  } else if (is_contested_ && !execution_.stores.empty()) {
    execution_.stores.read(*access.region, offset, bytes, data, states);
  } else {
    std::memcpy(data, access.region->data + offset, bytes);
    access.region->states->read(offset, bytes, states);
  }
}

void Targets::load_in_general(std::span<Register* const> results, ValueType element) {
  const Region* region = access.region;
  if (region == nullptr) return load_from_stack(results, element);
  if (region->space != Space::param) execution_.tell(access, is_contested_);
  const bool is_buffered =
      is_contested_ && !execution_.stores.empty() && execution_.stores.may_hold(access);
  if (is_buffered || !is_defined(access)) return load_with_states(results, element);

  const std::byte* data = region->data + access.first;
  const bool is_words = element.bytes == 4;
  for (Register* result : results) {
    if (is_words && access.is_broadcast() && execution_.is_alone(lanes())) {
      simd::broadcast(result->low, data);
    } else if (is_words && lanes() == all_lanes) {
      simd::gather(result->low, data, offsets_);
    } else {
      gather(*result, data, offsets_, lanes(), element);
    }
    extend_upwards(*result, lanes(), element);
    result->undefined &= ~lanes();
    data += element.bytes;
  }
}

void Targets::load_from_stack(std::span<Register* const> results, ValueType element) {
  Stack& stack = execution_.warp->stack;
  const bool is_uniform = access.scatter == nullptr && access.reach == access.size;
  LaneMask undefined = 0;
  if (is_whole_words(access.first | access.alignment, element)) {
    for (std::size_t word = 0; word < access.size; word += Stack::word_bytes) {
      if (is_uniform)
        undefined |= stack.undefined(access.first + word) & lanes();
      else
        for (const int lane : Lanes(lanes()))
          undefined |= stack.undefined(access.offset(lane) + word) & lane_bit(lane);
    }
  }
  if (undefined != 0 || !is_whole_words(access.first | access.alignment, element))
    return load_with_states(results, element);
  std::size_t first = access.first;
  for (Register* result : results) {
    if (is_uniform) {
      load_stack_words(execution_, first, lanes(), element, *result);
    } else {
      for (const int lane : Lanes(lanes())) {
        result->low[lane] = stack.word(first + offsets_[lane])[lane];
        if (element.bytes == 8) result->high[lane] = stack.word(first + offsets_[lane] + 4)[lane];
      }
      extend_upwards(*result, lanes(), element);
      result->undefined &= ~lanes();
    }
    first += element.bytes;
  }
}

void Targets::load_with_states(std::span<Register* const> results, ValueType element) {
  Packed packed;
  Word places;
  std::size_t bytes = 0;
  access.for_runs(lanes(), [&](int lane, int count) {
    read(lane, &packed.data[bytes], &packed.states[bytes], count);
    for (; count > 0; --count) places[lane++] = std::exchange(bytes, bytes + access.size);
  });
  ByteState any = byte_defined;
  for (std::size_t byte = 0; byte < bytes; ++byte) any |= packed.states[byte];

  // Taints come first: a result may be the register that holds the address, which they need.
  const LaneMask suspect = any == byte_defined ? 0 : lanes();
  std::array<std::array<Taint, warp_size>, 4> taints;
  for (std::size_t i = 0; i < results.size(); ++i)
    for (const int lane : Lanes(suspect))
      taints[i][lane] =
          taint_in(lane, &packed.states[places[lane] + i * element.bytes], element, int(i));
  for (std::size_t i = 0; i < results.size(); ++i) {
    gather(*results[i], &packed.data[i * element.bytes], places.data(), lanes(), element);
    extend_upwards(*results[i], lanes(), element);
    results[i]->undefined &= ~lanes();
    for (const int lane : Lanes(suspect)) set_taint(*results[i], lane, taints[i][lane]);
  }
}

Taint Targets::taint_in(int lane, const ByteState* states, ValueType element, int index) {
  Taint taint;
  for (int byte = 0; byte < element.bytes; ++byte) {
    if (states[byte] == byte_defined) continue;
    taint.bytes |= 1U << byte;
    if (!execution_.machine.origins[taint.origin].computed) taint.origin = states[byte];
  }
  if (taint.bytes != 0)
    taint.origin =
        origin_of(lane, taint.origin, index * element.bytes + std::countr_zero(taint.bytes));
  return taint.origin == byte_defined ? Taint{} : extend(taint, element.bytes, element.is_signed);
}

bool Targets::store_words_in_stack(std::span<const Register* const> values, ValueType element) {
  Stack& stack = execution_.warp->stack;
  const auto is_tainted = [&](const Register* value) { return (value->undefined & lanes()) != 0; };
  if (!is_whole_words(access.first | access.alignment, element) ||
      std::ranges::any_of(values, is_tainted))
    return false;
  std::size_t first = access.first;
  for (const Register* value : values) {
    if (access.scatter == nullptr && access.reach == access.size) {
      store_stack_words(execution_, first, lanes(), element, *value);
    } else {
      for (std::size_t half = 0; half < element.bytes; half += Stack::word_bytes) {
        for (const int lane : Lanes(lanes())) {
          const std::size_t offset = first + offsets_[lane] + half;
          stack.word(offset)[lane] = (half == 0 ? value->low : value->high)[lane];
          stack.undefined(offset) &= ~lane_bit(lane);
        }
      }
    }
    first += element.bytes;
  }
  return true;
}

void Targets::store(std::span<const Register* const> values, ValueType element) {
  Region* region = access.region;
  if (region == nullptr && store_words_in_stack(values, element)) return;

  Packed packed;
  const std::byte* data = packed.data.data();
  const ByteState* states = nullptr;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::size_t skip = i * element.bytes;
    if (access.size == 4 && values.size() == 1)
      data = reinterpret_cast<const std::byte*>(&values[0]->low);
    else
      (element.bytes == 4   ? pack_numbers<4>
       : element.bytes == 8 ? pack_numbers<8>
       : element.bytes == 2
           ? pack_numbers<2>
           : pack_numbers<1>)(&packed.data[skip], access.size, *values[i], lanes());
    for (const int lane : Lanes(values[i]->undefined & lanes())) {
      const Taint taint = extend(taint_of(execution_, *values[i], lane), element.bytes, false);
      if (taint.bytes == 0) continue;
      // A block may carry garbage through shared cells whose results it never uses.
      const Origin& origin = execution_.machine.origins[taint.origin];
      if (region != nullptr && ((origin.computed && region->space != Space::shared) ||
                                origin.kind == Origin::Kind::product_in_flight)) {
        report_use(execution_, taint.origin, lane, Use::store);
        continue;
      }
      if (std::exchange(states, packed.states.data()) == nullptr) packed.states.fill(byte_defined);
      for (const int byte : Lanes(taint.bytes))
        packed.states[lane * access.size + skip + byte] = taint.origin;
    }
  }

  if (region == nullptr) {
    static constexpr std::array<ByteState, most_lane_bytes> defined{};
    for (const int lane : Lanes(lanes()))
      execution_.warp->stack.write(lane, access.offset(lane), access.size,
                                   data + lane * access.size,
                                   states ? states + lane * access.size : defined.data());
    return;
  }
  if (region->space == Space::param)
    execution_.halt(Halt::Reason::unsupported, "a store to a kernel's parameters");
  if (execution_.block.operations_in_flight > 0) check_against_operations(execution_, access);
  if (region->space != Space::shared)
    return execution_.write_global(access, is_contested_, data, states);
  access.unchanged = write_memory(access, data, states);
  execution_.tell(access, false);
}

}  // namespace kata::sim
