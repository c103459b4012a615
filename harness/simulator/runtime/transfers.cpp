#include "simulator/runtime/transfers.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "simulator/runtime/activity.hpp"
#include "simulator/runtime/allowance.hpp"
#include "simulator/runtime/arrays.hpp"
#include "simulator/runtime/binaries.hpp"
#include "simulator/runtime/devices.hpp"
#include "simulator/runtime/estimated_time.hpp"
#include "simulator/runtime/host.hpp"
#include "simulator/runtime/host_buffers.hpp"
#include "simulator/runtime/spans.hpp"

namespace kata::sim::runtime {
namespace {

constexpr std::array<const char*, 4> kind_names{"cudaMemcpyHostToHost", "cudaMemcpyHostToDevice",
                                                "cudaMemcpyDeviceToHost",
                                                "cudaMemcpyDeviceToDevice"};

bool is_empty(const Box& box) { return box.width == 0 || box.rows == 0 || box.slices == 0; }

bool is_pinned(const Span& span) {
  return !span.pageable() && span.region->kind == Region::Kind::pinned;
}

bool is_on_device(const Span& span) { return !span.pageable() && !is_pinned(span); }

void check_pitch(const char* side, const Place& place, const Box& box, cudaError_t code) {
  if (!box.pitched || place.row_pitch >= box.width) return;
  if (box.rows == 1 && place.row_pitch == 0) return;
  misuse("pitch")
      .with("argument", side)
      .with("pitch", place.row_pitch)
      .with("width", box.width)
      .refuse(box.rows == 1 ? cudaErrorInvalidValue : code);
}

/// All that lies from the box's first byte to its last.
Span locate_box(const char* side, const Place& place, const Box& box) {
  const std::size_t slice = reach({0, box.width, box.rows, place.row_pitch});
  return locate(side, {address_of(place.pointer), slice, box.slices, place.slice_pitch});
}

Span locate_slice(const char* side, const Place& place, const Box& box, std::size_t slice) {
  return locate(side, {address_of(place.pointer) + slice * place.slice_pitch, box.width, box.rows,
                       place.row_pitch});
}

/// Pinned and managed memory can stand on either side of any direction.
void check_direction(const Copy& copy, const Span& to, const Span& from) {
  if (copy.kind == cudaMemcpyDefault) return;
  const bool to_device = (copy.kind & cudaMemcpyHostToDevice) != 0;
  const bool from_device = (copy.kind & cudaMemcpyDeviceToHost) != 0;
  const auto suits = [](const Span& span, bool device) {
    return device ? !span.pageable() : !span.device_only();
  };
  if (suits(to, to_device) && suits(from, from_device)) return;
  if ((to_device && is_variable_shadow(copy.to.pointer)) ||
      (from_device && is_variable_shadow(copy.from.pointer)))
    misuse("symbol-as-pointer").refuse(cudaErrorInvalidValue);
  Mistake mistake =
      misuse(to.pageable() && from.pageable() ? "copy-without-device" : "copy-direction");
  mistake.with("argument", to_device ? "destination" : "source");
  mistake.with("direction", kind_names[copy.kind])
      .with("destination", is_on_device(to) ? "device" : "host")
      .with("source", is_on_device(from) ? "device" : "host");
  if (to.device_only() || from.device_only()) mistake.about(*(to.device_only() ? to : from).region);
  // The real runtime refuses only pageable memory on a device side, and makes the other copies.
  if ((to_device && to.pageable()) || (from_device && from.pageable()))
    mistake.refuse(cudaErrorInvalidValue);
  mistake.report();
}

void check_overlap(const Copy& copy, const Span& to, const Span& from) {
  if (to.pageable() || to.region != from.region || copy.box.bytes() != copy.box.width) return;
  const auto [low, high] = std::minmax(to.extent.address, from.extent.address);
  if (low == high || high - low >= copy.box.width) return;
  misuse("copy-overlap").with("bytes", copy.box.width).about(*to.region).report();
}

/// An allocation costs nothing until it is written, so this is where a program can be too large.
void require_host_memory(std::size_t bytes) {
  constexpr std::size_t always_fits = 64 << 20;
  if (bytes > always_fits && !host_has_room_for(bytes))
    Mistake("unsupported", "memory-cap").with("bytes", bytes).stop();
}

void move_row(const Span& to, std::size_t out, const Span& from, std::size_t in) {
  const std::size_t width = to.extent.width;
  if (to.data != nullptr && from.data != nullptr) {
    std::memmove(to.data + out, from.data + in, width);
  } else if (to.data != nullptr) {
    host().read(to.data + out, from.extent.address + in, width);
  } else if (from.data != nullptr) {
    host().write(to.extent.address + out, from.data + in, width);
  } else {
    std::vector<std::byte> row(width);
    host().read(row.data(), from.extent.address + in, width);
    host().write(to.extent.address + out, row.data(), width);
  }
}

/// A transpose or a gather computes nothing, so a missing input shows only when its output comes
/// back. The host may ignore those bytes, and a short run of them may be a struct's padding.
void check_download(const Span& from, std::size_t in) {
  constexpr std::size_t more_than_padding = 64;
  if (from.states() == nullptr || is_under_check()) return;
  const auto state =
      from.states()->first_run(from.offset() + in, from.extent.width, more_than_padding);
  if (const Region* source = state ? simulator().source_of(*state) : nullptr)
    Mistake("uninitialized", "download").about(*source).as_warning().report();
}

void move_rows(const Span& to, const Span& from) {
  const std::size_t width = to.extent.width;
  std::vector<std::byte> zeros(is_hidden(to, from) ? width : 0);
  for (std::size_t row = 0; row < to.extent.rows; ++row) {
    const std::size_t out = row * to.extent.pitch, in = row * from.extent.pitch;
    zeros.empty() ? move_row(to, out, from, in) : move_row(to, out, {.data = zeros.data()}, 0);
    if (to.states() == nullptr)
      check_download(from, in);
    else if (from.states() != nullptr)
      to.states()->copy(to.offset() + out, width, *from.states(), from.offset() + in);
    else
      to.states()->fill(to.offset() + out, width, byte_defined);
  }
}

/// A graph keeps addresses, and may run long after the function that gave them has returned.
void require_alive(const char* side, const Place& place) {
  if (is_in_own_frames(address_of(place.pointer)))
    Mistake("use-after-free", "graph-local").with("argument", side).refuse(cudaErrorInvalidValue);
}

void perform_copy(const Copy& copy, int device, const OperationPtr& operation) {
  if (operation->graph_run != 0 && !is_under_check()) {
    require_alive("destination", copy.to);
    require_alive("source", copy.from);
  }
  if (!may_transfer(locate_slice("destination", copy.to, copy.box, 0), copy.box.bytes())) return;
  require_host_memory(copy.box.bytes());
  Span to, from;
  for (std::size_t slice = 0; slice < copy.box.slices; ++slice) {
    to = locate_slice("destination", copy.to, copy.box, slice);
    from = locate_slice("source", copy.from, copy.box, slice);
    touch(operation, from, false);
    touch(operation, to, true);
    move_rows(to, from);
  }
  CopyKind kind = is_on_device(to) ? CopyKind::host_to_device : CopyKind::host_to_host;
  if (is_on_device(from)) {
    kind = is_on_device(to) ? CopyKind::device_to_device : CopyKind::device_to_host;
    device = from.region->device;
  }
  if (is_on_device(to)) device = to.region->device;
  CopyRecord record{kind,  copy.box.bytes(), device, is_pinned(to) || is_pinned(from),
                    false, operation->where};
  time_copy(*operation, record, to.region, from.region);
  record_copy(operation, std::move(record));
}

void perform_fill(const Fill& fill, const OperationPtr& operation) {
  if (!may_transfer(locate_slice("destination", fill.to, fill.box, 0), fill.box.bytes())) return;
  if (fill.value != 0) require_host_memory(fill.box.bytes());
  Span to;
  for (std::size_t slice = 0; slice < fill.box.slices; ++slice) {
    to = locate_slice("destination", fill.to, fill.box, slice);
    touch(operation, to, true);
    for (std::size_t row = 0; row < fill.box.rows; ++row) {
      const std::size_t start = row * to.extent.pitch;
      if (fill.value == 0 && to.device_only()) {
        restore_zeros(to.data + start, fill.box.width);
      } else if (fill.value_bytes == 1) {
        std::memset(to.data + start, static_cast<int>(fill.value), fill.box.width);
      } else {
        for (std::size_t byte = 0; byte < fill.box.width; byte += fill.value_bytes)
          std::memcpy(to.data + start + byte, &fill.value, fill.value_bytes);
      }
      if (to.states()) to.states()->fill(to.offset() + start, fill.box.width, byte_defined);
    }
  }
  if (fill.is_small_number && to.device_only() && fill.box.bytes() == to.region->size)
    simulator().note_small_fill(operation, *to.region, fill.value);
  CopyRecord record{CopyKind::fill, fill.box.bytes(), to.region->device, is_pinned(to),
                    false,          operation->where};
  time_copy(*operation, record, to.region, nullptr);
  record_copy(operation, std::move(record));
}

Place place_3d(const cudaPitchedPtr& memory, const cudaPos& position, const cudaExtent& extent) {
  check_argument(extent.depth <= 1 || position.y + extent.height <= memory.ysize, "ysize",
                 memory.ysize);
  const std::size_t slice_pitch = memory.pitch * memory.ysize;
  const std::size_t offset = position.z * slice_pitch + position.y * memory.pitch + position.x;
  return {reinterpret_cast<void*>(address_of(memory.ptr) + offset), memory.pitch, slice_pitch};
}

Place place_in_symbol(const void* symbol, size_t offset, cudaMemcpyKind kind,
                      cudaMemcpyKind usual_kind) {
  const Region& variable = variable_of(symbol);
  if (kind != usual_kind && kind != cudaMemcpyDeviceToDevice && kind != cudaMemcpyDefault)
    misuse("symbol-direction").about(variable).refuse(cudaErrorInvalidMemcpyDirection);
  // Far enough out, an offset would land in some other allocation.
  if (offset > variable.size) {
    Mistake("out-of-bounds", "symbol-offset")
        .with("offset", offset)
        .about(variable)
        .refuse(cudaErrorInvalidValue);
  }
  return {reinterpret_cast<void*>(variable.address + offset)};
}

cudaMemcpy3DParms node_parameters(const Copy& copy) {
  const Box& box = copy.box;
  const auto pitched = [&](const Place& place) {
    const std::size_t pitch = place.row_pitch == 0 ? box.width : place.row_pitch;
    return cudaPitchedPtr{const_cast<void*>(place.pointer), pitch, box.width,
                          place.slice_pitch == 0 ? box.rows : place.slice_pitch / pitch};
  };
  return {.srcPtr = pitched(copy.from),
          .dstPtr = pitched(copy.to),
          .extent = {box.width, box.rows, box.slices},
          .kind = copy.kind};
}

}  // namespace

Copy to_symbol(const void* symbol, const void* from, size_t bytes, size_t offset,
               cudaMemcpyKind kind) {
  return {place_in_symbol(symbol, offset, kind, cudaMemcpyHostToDevice), {from}, {bytes}, kind};
}

Copy from_symbol(void* to, const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind kind) {
  return {{to}, place_in_symbol(symbol, offset, kind, cudaMemcpyDeviceToHost), {bytes}, kind};
}

Copy copy_3d(const cudaMemcpy3DParms& parameters) {
  // With an array on either side the width counts its texels, and otherwise bytes.
  cudaArray_const_t any_array = parameters.dstArray ? parameters.dstArray : parameters.srcArray;
  const std::size_t unit = any_array != nullptr ? array_of(any_array).format.bytes() : 1;
  const cudaExtent& extent = parameters.extent;
  const Box box{saturated_product(extent.width, unit), extent.height, extent.depth,
                extent.height > 1 || extent.depth > 1};
  const auto side = [&](cudaArray_const_t handle, const cudaPitchedPtr& memory, const cudaPos& at) {
    if (handle == nullptr) return place_3d(memory, at, extent);
    const CudaArray& array = array_of(handle);
    if (memory.ptr != nullptr || array.format.bytes() != unit)
      misuse("array-copy-sides").refuse(cudaErrorInvalidValue);
    return place_in_array(array, {saturated_product(at.x, unit), at.y, at.z}, box);
  };
  return {side(parameters.dstArray, parameters.dstPtr, parameters.dstPos),
          side(parameters.srcArray, parameters.srcPtr, parameters.srcPos), box, parameters.kind};
}

Work copy_work(const Copy& copy) {
  if (static_cast<unsigned>(copy.kind) > cudaMemcpyDefault) {
    misuse("bad-argument")
        .with("argument", "kind")
        .with("value", copy.kind)
        .refuse(cudaErrorInvalidMemcpyDirection);
  }
  if (is_empty(copy.box))
    return {.type = cudaGraphNodeTypeMemcpy, .parameters = node_parameters(copy)};
  check_pitch("destination", copy.to, copy.box, cudaErrorInvalidPitchValue);
  check_pitch("source", copy.from, copy.box, cudaErrorInvalidPitchValue);
  const Span to = locate_box("destination", copy.to, copy.box);
  const Span from = locate_box("source", copy.from, copy.box);
  check_direction(copy, to, from);
  check_overlap(copy, to, from);
  return {.type = cudaGraphNodeTypeMemcpy,
          .run = [copy, device = this_thread().device](
                     const OperationPtr& operation) { perform_copy(copy, device, operation); },
          .parameters = node_parameters(copy)};
}

Work fill_work(const Fill& fill) {
  const cudaMemsetParams parameters{const_cast<void*>(fill.to.pointer),
                                    fill.to.row_pitch,
                                    fill.value,
                                    static_cast<unsigned>(fill.value_bytes),
                                    fill.box.width / fill.value_bytes,
                                    fill.box.rows};
  if (is_empty(fill.box)) return {.type = cudaGraphNodeTypeMemset, .parameters = parameters};
  check_pitch("destination", fill.to, fill.box, cudaErrorInvalidValue);
  if (locate_box("destination", fill.to, fill.box).pageable()) {
    misuse(is_variable_shadow(fill.to.pointer) ? "symbol-as-pointer" : "fill-host-memory")
        .refuse(cudaErrorInvalidValue);
  }
  return {.type = cudaGraphNodeTypeMemset,
          .run = [fill](const OperationPtr& operation) { perform_fill(fill, operation); },
          .parameters = parameters};
}

void run_copy(const Copy& copy, Timing timing, cudaStream_t handle) {
  Stream& stream = stream_of(handle);
  Work work = copy_work(copy);
  if (is_empty(copy.box)) return void(enqueue(stream, work));
  const Span to = locate_box("destination", copy.to, copy.box);
  const Span from = locate_box("source", copy.from, copy.box);
  // A copy from pageable memory takes the bytes at once, but may deliver them late.
  const bool is_staged = timing == Timing::plain && from.pageable() && to.device_only();
  if (is_staged) {
    work.run = [run = std::move(work.run)](const OperationPtr& operation) {
      const auto staged = std::make_shared<Operation>(*operation);
      staged->is_staged = true;
      run(staged);
    };
  }
  const OperationPtr operation = enqueue(stream, work);
  const bool host_to_host = !is_on_device(to) && !is_on_device(from);
  const bool waits = timing == Timing::plain ? !(to.device_only() && from.device_only())
                                             : to.pageable() || host_to_host;
  if (operation != nullptr && waits)
    host_waits_for(is_staged ? clock_before(*operation) : operation->after);
}

void run_fill(const Fill& fill, Timing timing, cudaStream_t stream) {
  const OperationPtr operation = enqueue(stream_of(stream), fill_work(fill));
  if (operation == nullptr || is_empty(fill.box) || timing == Timing::async) return;
  if (!locate_box("destination", fill.to, fill.box).device_only()) host_waits_for(operation->after);
}

}  // namespace kata::sim::runtime
