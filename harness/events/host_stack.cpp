#include <execinfo.h>
#include <link.h>

#include <algorithm>
#include <array>

#include "events/executable.hpp"
#include "events/finding.hpp"

namespace kata::events {
namespace {

const HostStack* runner_frames = nullptr;

Image find_executable() {
  Image image;
  dl_iterate_phdr(
      [](dl_phdr_info* info, std::size_t, void* out) {
        Image& found = *static_cast<Image*>(out);
        found.base = info->dlpi_addr;
        for (int i = 0; i < info->dlpi_phnum; ++i) {
          const auto& segment = info->dlpi_phdr[i];
          if (segment.p_type != PT_LOAD) continue;
          found.begin = std::min(found.begin, found.base + segment.p_vaddr);
          found.end = std::max(found.end, found.base + segment.p_vaddr + segment.p_memsz);
        }
        return 1;  // The executable comes first.
      },
      &image);
  return image;
}

}  // namespace

const Image& executable_image() {
  static const Image image = find_executable();
  return image;
}

std::size_t capture_host_stack(std::span<std::uint64_t, 64> stack) {
  const Image& executable = executable_image();
  std::array<void*, 64> frames{};
  const int depth = backtrace(frames.data(), frames.size());
  std::size_t kept = 0;
  for (int i = 0; i < depth; ++i) {
    const auto address = reinterpret_cast<std::uint64_t>(frames[i]);
    if (executable.contains(address)) stack[kept++] = address - 1 - executable.base;
  }
  return kept;
}

HostStack capture_host_stack() {
  std::array<std::uint64_t, 64> own{};
  const std::size_t depth = capture_host_stack(own);
  if (runner_frames == nullptr) return {own.begin(), own.begin() + depth};
  HostStack stack = *runner_frames;
  for (std::size_t i = 0; i < depth; ++i) stack.push_back(own[i] + past_any_executable);
  return stack;
}

void speak_for_runner(const HostStack& frames) { runner_frames = &frames; }

}  // namespace kata::events
