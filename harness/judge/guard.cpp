#include "judge/guard.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <set>
#include <string>
#include <utility>

#include "judge/device.hpp"
#include "judge/runner.hpp"
#include "judge/window.hpp"

namespace kata::judge {
namespace {

using Handles = std::set<std::pair<std::uint64_t, std::string_view>>;
Handles own_handles, lent_handles;

constexpr std::size_t staging_bytes = std::size_t{64} << 30;

/// Stands for the runner's pageable memory in copies, and holds nothing else.
std::byte* staging() {
  static void* const area = mmap(nullptr, staging_bytes, PROT_READ | PROT_WRITE,
                                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (area == MAP_FAILED) throw std::bad_alloc();
  return static_cast<std::byte*>(area);
}

std::uint64_t reach_of(const HostExtent& extent) {
  if (extent.rows == 0 || extent.width == 0) return 0;
  const std::uint64_t last_row = times(extent.rows - 1, extent.pitch);
  return last_row + std::min(extent.width, UINT64_MAX - last_row);
}

[[noreturn]] void fail_as(const Function& function, cudaError_t error) {
  constexpr int cublas_invalid_value = 7;
  const bool is_cublas = std::string_view(function.name).starts_with("cublas");
  throw Guard::Refusal{is_cublas ? cublas_invalid_value : static_cast<int>(error)};
}

}  // namespace

void lend_handle(std::uint64_t handle, const char* type) { lent_handles.emplace(handle, type); }

void refuse_use_of(const Function& function) {
  stop_at_call("unsupported", "in-a-lesson", "call", function.name);
}

bool Guard::destroys() const {
  const std::string_view name = function_.name;
  return name.find("Destroy") != name.npos ||
         (name.starts_with("cudaFree") && name.ends_with("Array"));
}

void Guard::check_handle(std::uint64_t handle, const char* type) const {
  if (!device::is_gpu() || handle <= address_of(cudaStreamPerThread)) return;
  if (own_handles.contains({handle, type})) return;
  const bool is_lent = lent_handles.contains({handle, type}) || lent_handles.contains({handle, ""});
  if (!is_lent || destroys()) fail_as(function_, cudaErrorInvalidResourceHandle);
}

void Guard::check(const cudaLaunchAttribute& attribute) const {
  // Of the later ones, these two hold an event and a place for a result.
  constexpr int completion_event = 12, updatable_node = 13;
  const int id = attribute.id;
  if (id == cudaLaunchAttributeProgrammaticEvent || id == completion_event)
    check_handle(attribute.val.programmaticEvent.event);
  if (id == updatable_node) refuse_use_of(function_);
}

void Guard::require_device(const void* pointer) const {
  const std::uint64_t given = address_of(pointer);
  if (device::is_gpu() && given != 0 && (window::contains(given) || !device::owns(given)))
    refuse_use_of(function_);
}

std::uint64_t Guard::address(std::uint64_t given) {
  if (!device::is_gpu() || window::contains(given) || device::owns(given)) return given;
  return address_of(staging());
}

std::uint64_t Guard::data(const Parameter& parameter, std::uint64_t given,
                          const std::vector<Slot>& arguments) {
  if (!device::is_gpu()) return given;
  const HostExtent extent = parameter.extent ? parameter.extent(arguments.data()) : HostExtent{};
  const std::uint64_t reach = reach_of(extent);
  if (window::contains(given)) {
    if (reach > window::room_at(given)) fail_as(function_, cudaErrorInvalidValue);
    return given;
  }
  if (device::owns(given)) return given;
  if (parameter.pointee_bytes > 0) {
    // A scalar of no stated type has at most 16 bytes, and being aligned it ends with its page.
    const std::size_t in_page = getpagesize() - given % getpagesize();
    const std::size_t bytes =
        std::max<std::size_t>(parameter.pointee_bytes, std::min(in_page, 16UL));
    return address_of(copies_.fetch(given, bytes, parameter.writes));
  }
  if (parameter.extent == nullptr) refuse_use_of(function_);
  require_no_capture(arguments);
  if (reach > staging_bytes / 2) fail_as(function_, cudaErrorInvalidValue);
  std::byte* const stage = staging() + std::exchange(staged_bytes_, reach);
  if (parameter.writes)
    deliveries_.push_back(
        {given, stage, reach == extent.rows * extent.width ? HostExtent{reach} : extent});
  else
    read_runner(stage, given, reach);
  return address_of(stage);
}

void Guard::require_no_capture(const std::vector<Slot>& arguments) const {
  // A copy's stream comes last, and is checked only after its data.
  const Parameter& last = function_.parameters.back();
  if (last.role != Role::handle || arguments.back().word() == 0) return;
  check_handle(arguments.back().word(), last.type);
  auto status = cudaStreamCaptureStatusNone;
  cudaStreamIsCapturing(arguments.back().as<cudaStream_t>(), &status);
  if (status != cudaStreamCaptureStatusNone) refuse_use_of(function_);
}

void Guard::expect_handles(std::span<const std::uint64_t> room, const char* type) {
  expected_.push_back({room, type});
}

void Guard::accept(const std::vector<Slot>& arguments) const {
  if (!device::is_gpu()) return;
  for (const auto& [handles, type] : expected_)
    for (const std::uint64_t handle : handles)
      if (!lent_handles.contains({handle, type})) own_handles.emplace(handle, type);
  if (destroys()) own_handles.erase({arguments[0].word(), function_.parameters[0].type});
  for (const auto& [to, from, extent] : deliveries_)
    for (std::size_t row = 0; row < extent.rows; ++row)
      write_runner(to + row * extent.pitch, from + row * extent.pitch, extent.width);
}

}  // namespace kata::judge
