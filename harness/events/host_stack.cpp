#include <execinfo.h>
#include <link.h>

#include <algorithm>
#include <array>

#include "events/executable.hpp"
#include "events/finding.hpp"

namespace kata::events {
namespace {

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

HostStack capture_host_stack() {
  const Image& executable = executable_image();
  std::array<void*, 64> frames{};
  const int depth = backtrace(frames.data(), frames.size());
  HostStack stack;
  for (int i = 0; i < depth; ++i) {
    const auto address = reinterpret_cast<std::uint64_t>(frames[i]);
    if (executable.contains(address)) stack.push_back(address - 1 - executable.base);
  }
  return stack;
}

}  // namespace kata::events
