#include "simulator/runtime/host.hpp"

#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <new>

#include "simulator/machine/grid/workers.hpp"
#include "simulator/runtime/call.hpp"

namespace kata::sim::runtime {
namespace {

constexpr int reserve_only = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

struct Backing {
  static int new_file() { return memfd_create("kata-host-memory", MFD_CLOEXEC); }

  /// What a child process allocates must not stay in its parent's file.
  Backing() {
    pthread_atfork(nullptr, nullptr, [] { global<Backing>().file = new_file(); });
  }

  int file = new_file();
  off_t size = 0;
  std::size_t users = 0;
};

Host* other_host = nullptr;

std::byte* mapped(void* result) {
  if (result == MAP_FAILED) throw std::bad_alloc();
  return static_cast<std::byte*>(result);
}

std::byte* bytes_at(std::uint64_t address) { return reinterpret_cast<std::byte*>(address); }

}  // namespace

Fit Host::fit(std::uint64_t address, std::size_t bytes) {
  return fit_in_host_buffer(address, bytes);
}

std::byte* Host::data_at(std::uint64_t address) { return bytes_at(address); }

void Host::read(void* to, std::uint64_t from, std::size_t bytes) {
  std::memcpy(to, bytes_at(from), bytes);
}

void Host::write(std::uint64_t to, const void* from, std::size_t bytes) {
  std::memcpy(bytes_at(to), from, bytes);
}

HostPages Host::map(std::size_t bytes) {
  const std::size_t length = page_ceiling(bytes), guard = 2 * page_ceiling(1);
  Backing& backing = global<Backing>();
  const int file = backing.file;
  const off_t start = backing.size;
  if (ftruncate(file, backing.size += static_cast<off_t>(length)) != 0) throw std::bad_alloc();
  std::byte* view = mapped(mmap(nullptr, length + 2 * guard, PROT_NONE, reserve_only, -1, 0));
  view = mapped(
      mmap(view + guard, length, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file, start));
  std::byte* data = mapped(mmap(nullptr, length, PROT_READ | PROT_WRITE, MAP_SHARED, file, start));
  ++backing.users;
  return {reinterpret_cast<std::uint64_t>(view), data, file, start};
}

void Host::unmap(const HostPages& pages, std::size_t bytes) {
  const std::size_t length = page_ceiling(bytes);
  fallocate(pages.file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, pages.start,
            static_cast<off_t>(length));
  if (Backing& backing = global<Backing>(); --backing.users == 0) backing.size = 0;
  munmap(pages.data, length);
  mapped(mmap(bytes_at(pages.address), length, PROT_NONE, reserve_only | MAP_FIXED, -1, 0));
}

void Host::protect(std::uint64_t address, std::size_t bytes, int allowed) {
  mprotect(bytes_at(address), bytes, allowed);
}

std::byte* Host::pin(std::uint64_t address, std::size_t) { return bytes_at(address); }

bool Host::has_other_threads() {
  std::error_code unreadable;
  const std::filesystem::directory_iterator threads("/proc/self/task", unreadable);
  return std::distance(threads, {}) > 1 + worker_threads();
}

Host& host() { return other_host != nullptr ? *other_host : global<Host>(); }

void replace_host(Host& other) { other_host = &other; }

}  // namespace kata::sim::runtime
