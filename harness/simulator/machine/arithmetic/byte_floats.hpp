/// @file
/// The two floating-point formats of eight bits.
#pragma once

#include <cstdint>

namespace kata::sim {

/// e4m3 has no infinity, and one NaN of each sign.
enum class ByteFloat : std::uint8_t { e4m3, e5m2 };

/// Exact. Bits above the eighth are ignored.
double to_double(ByteFloat format, std::uint64_t bits);
/// To nearest even. What is too large becomes the largest finite value, as `.satfinite` has it.
std::uint8_t from_double(ByteFloat format, double value);

}  // namespace kata::sim
