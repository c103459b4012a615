/// @file
/// The operands on which an instruction form is tried: the same on the GPU and in the replay.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace kata::differential {

/// A line of forms.txt, after expansion.
struct Form {
  std::string opcode;
  std::vector<std::string> results, sources;
};

std::vector<Form> read_forms(const std::string& path);

/// The width of the register that holds an operand of this kind; a flag counts as a byte.
int operand_bytes(const std::string& kind);

/// How many of these the instruction names: all but the carry.
int written_operands(const std::vector<std::string>& kinds);

struct Case {
  std::array<std::uint64_t, 4> sources{};  ///< With stray bits above each operand's own.
  std::array<std::uint64_t, 2> results{};
};

constexpr int recorded_random_cases = 96;

/// Combinations of edge values, then seeded random operands. Results are left zero.
std::vector<Case> make_cases(const Form& form, int random_cases);

/// Runs the cases on the simulator. Returns a description of the first few whose results differ
/// by more than PTX allows, or nothing.
std::string find_disagreements(const Form& form, const std::vector<Case>& cases);

}  // namespace kata::differential
