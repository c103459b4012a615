#include "simulator/runtime/host_pages.hpp"

#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <new>
#include <set>
#include <utility>
#include <vector>

#include "simulator/runtime/devices.hpp"

namespace kata::sim::runtime {
namespace {

constexpr int reserve_only = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

struct Registered : std::set<const Region*> {};

/// One sparse file holds all pinned and managed memory. Its holes are pages that nothing touched.
struct Backing {
  static int new_file() { return memfd_create("kata-host-memory", MFD_CLOEXEC); }

  /// What a child process allocates must not stay in its parent's file.
  Backing() {
    pthread_atfork(nullptr, nullptr, [] { global<Backing>().file = new_file(); });
  }

  int file = new_file();
  off_t size = 0;
  std::map<const Region*, off_t> starts;
  /// For managed allocations, the runs of offsets that still count as never written.
  std::map<const Region*, std::vector<std::pair<off_t, off_t>>> unwritten;
};

std::uint64_t page_size() { return getpagesize(); }

std::byte* mapped(void* result) {
  if (result == MAP_FAILED) throw std::bad_alloc();
  return static_cast<std::byte*>(result);
}

}  // namespace

std::uint64_t page_floor(std::uint64_t address) { return address - address % page_size(); }
std::uint64_t page_ceiling(std::uint64_t address) { return page_floor(address + page_size() - 1); }

bool is_mapped(std::uint64_t address, std::size_t bytes) {
  const std::uint64_t first = page_floor(address);
  return bytes <= UINT64_MAX - address &&
         msync(reinterpret_cast<void*>(first), address + bytes - first, MS_ASYNC) == 0;
}

Region& map_host_region(std::size_t size, Region::Kind kind) {
  const std::size_t length = page_ceiling(size), guard = 2 * page_size();
  Backing& backing = global<Backing>();
  const int file = backing.file;
  const off_t start = backing.size;
  if (ftruncate(file, backing.size += static_cast<off_t>(length)) != 0) throw std::bad_alloc();
  std::byte* view = mapped(mmap(nullptr, length + 2 * guard, PROT_NONE, reserve_only, -1, 0));
  view = mapped(
      mmap(view + guard, length, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file, start));
  std::byte* data = mapped(mmap(nullptr, length, PROT_READ | PROT_WRITE, MAP_SHARED, file, start));
  Region& region =
      simulator().memory().adopt(reinterpret_cast<std::uint64_t>(view), data, size, kind);
  backing.starts[&region] = start;
  return region;
}

void leave_unwritten(const Region& managed) {
  managed.states->fill(0, managed.size, byte_never_written);
  global<Backing>().unwritten[&managed] = {{0, managed.size}};
}

void define_touched_managed_pages() {
  Backing& backing = global<Backing>();
  for (auto& [region, runs] : backing.unwritten) {
    const off_t start = backing.starts.at(region);
    for (auto [first, end] : std::exchange(runs, {})) {
      const auto next = [&, end = end](off_t from, int what) {
        const off_t found = lseek(backing.file, start + from, what);
        return found < 0 ? end : std::min(found - start, end);
      };
      while (first < end) {
        const off_t touched = next(first, SEEK_DATA);
        if (touched > first) runs.emplace_back(first, touched);
        first = next(touched, SEEK_HOLE);
        region->states->fill(touched, first - touched, byte_defined);
      }
    }
  }
  std::erase_if(backing.unwritten, [](const auto& entry) { return entry.second.empty(); });
}

void unmap_host_region(const Region& region) {
  const std::size_t length = page_ceiling(region.size);
  Backing& backing = global<Backing>();
  fallocate(backing.file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, backing.starts.at(&region),
            static_cast<off_t>(length));
  backing.starts.erase(&region);
  if (backing.starts.empty()) backing.size = 0;
  backing.unwritten.erase(&region);
  munmap(region.data, length);
  mapped(mmap(reinterpret_cast<void*>(region.address), length, PROT_NONE, reserve_only | MAP_FIXED,
              -1, 0));
}

bool is_registered(const Region& region) { return global<Registered>().contains(&region); }

Region& register_host_region(void* pointer, std::size_t size) {
  Region& region =
      simulator().memory().adopt(reinterpret_cast<std::uint64_t>(pointer),
                                 static_cast<std::byte*>(pointer), size, Region::Kind::pinned);
  global<Registered>().insert(&region);
  return region;
}

}  // namespace kata::sim::runtime
