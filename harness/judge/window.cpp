#include "judge/window.hpp"

#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <map>
#include <new>
#include <system_error>
#include <utility>
#include <vector>

#include "runner/wire/mailbox.hpp"
#include "runner/wire/protocol.hpp"

namespace kata::judge::window {
namespace {

std::size_t whole_pages(std::size_t bytes) {
  const std::size_t page = getpagesize();
  return (bytes + page - 1) / page * page;
}

void require_shared(bool done) {
  if (!done)
    throw std::system_error(errno, std::generic_category(), "sharing memory with the answer");
}

int new_file() {
  const int file = memfd_create("kata-window", MFD_CLOEXEC | MFD_ALLOW_SEALING);
  // Sealed, or the runner could cut the file short under the judge.
  require_shared(ftruncate(file, wire::window_bytes) == 0 &&
                 fcntl(file, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) == 0);
  return file;
}

void map_file(int file, int flags) {
  void* const place = &wire::mailbox();
  require_shared(mmap(place, wire::window_bytes, PROT_READ | PROT_WRITE, MAP_SHARED | flags, file,
                      0) == place);
}

void part_from_parent();

struct Window {
  int file = new_file();
  std::uint64_t next = wire::window_address + whole_pages(sizeof(wire::Mailbox));
  std::map<std::uint64_t, std::size_t> live;
  std::vector<wire::Protection> untold;

  Window() {
    map_file(file, 0);
    pthread_atfork(nullptr, nullptr, part_from_parent);
  }
};

/// Never destroyed, since a check's static arrays may outlive it.
Window& the_window() {
  static Window& window = *new Window();
  return window;
}

/// A forked judge gets a copy of the window, as it does of all other memory.
void part_from_parent() {
  const int file = new_file();
  for (const auto& [first, bytes] : the_window().live) {
    const auto offset = static_cast<off_t>(first - wire::window_address);
    require_shared(pwrite(file, reinterpret_cast<void*>(first), bytes, offset) >= 0);
  }
  map_file(file, MAP_FIXED);
  dup3(file, the_window().file, O_CLOEXEC);
  close(file);
}

}  // namespace

std::byte* allocate(std::size_t bytes) {
  Window& window = the_window();
  const std::size_t guard = 4 * whole_pages(1);
  const std::uint64_t first = window.next + guard;
  if (bytes > wire::window_bytes || !contains(first + whole_pages(bytes) + guard))
    throw std::bad_alloc();
  window.next = first + whole_pages(bytes);
  window.live[first] = bytes;
  protect(first, bytes, PROT_READ | PROT_WRITE);
  return reinterpret_cast<std::byte*>(first);
}

void release(void* first) {
  const auto entry = the_window().live.extract(reinterpret_cast<std::uint64_t>(first));
  madvise(first, whole_pages(entry.mapped()), MADV_REMOVE);
  protect(entry.key(), entry.mapped(), PROT_NONE);
}

bool contains(std::uint64_t address) { return address - wire::window_address < wire::window_bytes; }

std::size_t room_at(std::uint64_t address) {
  const auto& live = the_window().live;
  const auto after = live.upper_bound(address);
  if (after == live.begin()) return 0;
  const auto [first, bytes] = *std::prev(after);
  return address - first < bytes ? bytes - (address - first) : 0;
}

int file() { return the_window().file; }

void protect(std::uint64_t address, std::size_t bytes, int allowed) {
  the_window().untold.push_back({{address, bytes}, allowed});
}

void put_protections(wire::Message& order) {
  for (const wire::Protection& change : std::exchange(the_window().untold, {}))
    order.put(wire::Order::protect).put(change);
}

void begin_again() {
  the_window().untold.clear();
  for (const auto& [first, bytes] : the_window().live)
    protect(first, bytes, PROT_READ | PROT_WRITE);
  wire::Mailbox& box = wire::mailbox();
  box.turn = wire::runner_side;
  box.started = 0;
  box.last_words = {};
}

}  // namespace kata::judge::window
