#include "simulator/machine/lazy_array.hpp"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <new>

namespace kata::sim {
namespace {

constexpr std::size_t least_mapped = 1 << 20;
/// Huge pages spare most page faults. In a larger array, a few scattered touches would cost dear.
constexpr std::size_t most_in_huge_pages = std::size_t{1} << 28;

}  // namespace

void* allocate_zeros(std::size_t bytes) {
  if (bytes < least_mapped) {
    if (void* zeros = std::calloc(bytes + 1, 1)) return zeros;
    throw std::bad_alloc();
  }
  void* zeros = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (zeros == MAP_FAILED) throw std::bad_alloc();
  madvise(zeros, bytes, bytes <= most_in_huge_pages ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
  return zeros;
}

void free_zeros(void* zeros, std::size_t bytes) {
  if (bytes < least_mapped)
    std::free(zeros);
  else
    munmap(zeros, bytes);
}

void restore_zeros(std::byte* first, std::size_t bytes) {
  if (bytes > most_in_huge_pages) {
    const std::size_t page = getpagesize();
    const std::size_t head = -reinterpret_cast<std::uintptr_t>(first) % page;
    const std::size_t whole = (bytes - head) / page * page;
    std::memset(first, 0, head);
    // A new mapping, since the old one may be a file's.
    if (mmap(first + head, whole, PROT_READ | PROT_WRITE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0) == MAP_FAILED)
      throw std::bad_alloc();
    madvise(first + head, whole, MADV_NOHUGEPAGE);
    first += head + whole;
    bytes -= head + whole;
  }
  std::memset(first, 0, bytes);
}

bool host_has_room_for(std::size_t bytes) {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  const std::size_t machine = sysconf(_SC_PHYS_PAGES) * getpagesize();
  return usage.ru_maxrss * 1024 + bytes <= machine / 4 * 3;
}

}  // namespace kata::sim
