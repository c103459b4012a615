#include "runner/wire/mailbox.hpp"

#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <ctime>

namespace kata::wire {
namespace {

constexpr long watch_nanoseconds = 10'000'000;
constexpr std::size_t longest_message = 256 << 20;

std::int64_t nanoseconds() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1'000'000'000 + now.tv_nsec;
}

}  // namespace

void Line::hand_over() const {
  mailbox().turn = side_ == judge_side ? runner_side : judge_side;
  if (!spins_) syscall(SYS_futex, &mailbox().turn, FUTEX_WAKE, 1);
}

/// A system call in the loop would add to every time that ends in a reply.
void Line::give_way_if_crowded() const {
  auto& cores = mailbox().cores;
  if (const int here = sched_getcpu(); cores[side_] != here) cores[side_] = here;
  if (cores[runner_side] == cores[judge_side]) sched_yield();
}

void Line::await_turn() {
  const timespec patience{.tv_nsec = watch_nanoseconds};
  for (;;) {
    if (const std::int64_t now = nanoseconds(); now - watched_at_ >= watch_nanoseconds) {
      watched_at_ = now;
      watch_();
    }
    const std::uint32_t turn = mailbox().turn;
    if (turn == side_) return;
    if (spins_)
      give_way_if_crowded();
    else
      syscall(SYS_futex, &mailbox().turn, FUTEX_WAIT, turn, &patience);
  }
}

void Line::send(const Message& message) {
  Mailbox& box = mailbox();
  for (std::size_t sent = 0;; sent += box.piece.size()) {
    const std::size_t size = message.bytes.copy(box.piece.data(), box.piece.size(), sent);
    box.size = size;
    hand_over();
    if (size < box.piece.size()) return;
    await_turn();
  }
}

Message Line::receive() {
  Mailbox& box = mailbox();
  for (Message message;; hand_over()) {
    await_turn();
    const std::size_t size = box.size;
    if (size > box.piece.size() || message.bytes.size() > longest_message) throw Garbled();
    message.put_bytes(box.piece.data(), size);
    if (size < box.piece.size()) return message;
  }
}

}  // namespace kata::wire
