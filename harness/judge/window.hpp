/// @file
/// The memory that the runner can see, at the same addresses as the judge. Nothing secret goes
/// here.
#pragma once

#include <cstddef>
#include <cstdint>

#include "runner/wire/message.hpp"

namespace kata::judge::window {

/// Zeros, in whole pages that cost nothing until they are touched. Throws std::bad_alloc.
std::byte* allocate(std::size_t bytes);
/// The address is never given out again.
void release(void* first);

bool contains(std::uint64_t address);
/// The bytes from there to the end of a live allocation, or 0.
std::size_t room_at(std::uint64_t address);

int file();

/// Changes what the runner may do with some pages of its own, from the judge's next order on.
void protect(std::uint64_t address, std::size_t bytes, int allowed);
/// Adds those changes to an order.
void put_protections(wire::Message& order);
/// For a new runner: clears the mailbox, and opens every live allocation.
void begin_again();

}  // namespace kata::judge::window
