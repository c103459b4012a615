#include "simulator/runtime/host_pages.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <new>
#include <set>

#include "simulator/runtime/devices.hpp"

namespace kata::sim::runtime {
namespace {

constexpr int reserve_only = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

struct Registered : std::set<const Region*> {};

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
  const int file = memfd_create("kata-host-memory", MFD_CLOEXEC);
  if (file < 0 || ftruncate(file, length) != 0) throw std::bad_alloc();
  std::byte* view = mapped(mmap(nullptr, length + 2 * guard, PROT_NONE, reserve_only, -1, 0));
  view =
      mapped(mmap(view + guard, length, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file, 0));
  std::byte* data = mapped(mmap(nullptr, length, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0));
  close(file);
  return simulator().memory().adopt(reinterpret_cast<std::uint64_t>(view), data, size, kind);
}

void unmap_host_region(const Region& region) {
  const std::size_t length = page_ceiling(region.size);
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
