/// @file
/// Compares the simulator's results with a GPU's.
#include <algorithm>
#include <cmath>
#include <numbers>
#include <sstream>

#include "simulator/machine/arithmetic/arithmetic.hpp"
#include "simulator/machine/arithmetic/float_formats.hpp"
#include "tests/differential/cases.hpp"

namespace kata::differential {
namespace {

using u64 = std::uint64_t;

u64 own_bits(const std::string& kind, u64 lane) {
  return lane & ~u64{0} >> (64 - 8 * operand_bytes(kind));
}

/// The PTX ISA's bound for an approximate form, in units in the last place. It gives `rcp` 1, `div`
/// and `ex2` 2, and relative errors of 2^-23 for `sqrt`, 2^-22.9 for `rsqrt`, 2^-22 for `lg2` and
/// 2^-11 for `tanh`. The allowances for f64 are our own.
struct Tolerance {
  u64 units = 0;
  double absolute = 0;
};

Tolerance tolerance(const sim::ptx::Opcode& opcode, sim::FloatFormat format, double argument) {
  const std::string& name = opcode.base();
  if (format == sim::FloatFormat::f64) return {opcode.has("ftz") ? u64{1} << 32 : 2};
  if (name == "tanh" && format == sim::FloatFormat::f32) return {(1 << 13) + 1};
  if (name == "tanh") return {1, format == sim::FloatFormat::f16 ? std::exp2(-10.987) : 0x1p-8};
  if (name == "lg2") return {5, 0x1p-22};
  if (name == "sin" || name == "cos") {
    const double turns = std::fabs(argument) / (2 * std::numbers::pi);
    return {1, turns <= 1 ? std::exp2(-20.5) : turns <= 50 ? std::exp2(-14.7) : 2};
  }
  // Where subnormals are flushed, zero is next to the least normal number.
  return {name == "rcp" ? u64{1} : u64{2}, opcode.has("ftz") ? 0x1p-126 : 0};
}

bool is_close(const sim::ptx::Opcode& opcode, u64 source, u64 ours, u64 theirs) {
  const sim::FloatFormat format = sim::find_float_format(opcode.types()[0].name).value();
  const double a = sim::to_double(format, ours), b = sim::to_double(format, theirs);
  if (std::isnan(a) || std::isnan(b)) return ours == theirs;
  const Tolerance allowed = tolerance(opcode, format, sim::to_double(format, source));
  return std::max(ours, theirs) - std::min(ours, theirs) <= allowed.units ||
         (allowed.absolute > 0 && std::fabs(a - b) <= allowed.absolute);
}

bool agrees(const sim::ptx::Opcode& opcode, u64 source, u64 ours, u64 theirs) {
  if (ours == theirs) return true;
  if (!opcode.has("approx") && !opcode.has("full")) return false;
  if (!opcode.types()[0].name.ends_with("x2")) return is_close(opcode, source, ours, theirs);
  return is_close(opcode, source, ours & 0xffff, theirs & 0xffff) &&
         is_close(opcode, source >> 16, ours >> 16, theirs >> 16);
}

/// The results overwrite the first sources, as they may in a kernel.
std::vector<Case> simulate(const sim::Arithmetic& arithmetic, std::vector<Case> cases) {
  for (std::size_t first = 0; first < cases.size(); first += sim::warp_size) {
    const int lanes = static_cast<int>(std::min<std::size_t>(sim::warp_size, cases.size() - first));
    std::array<sim::Values, 4> registers{};
    for (int lane = 0; lane < lanes; ++lane)
      for (int slot = 0; slot < 4; ++slot)
        registers[slot].set(lane, cases[first + lane].sources[slot]);
    if (arithmetic.at_once != nullptr)
      arithmetic.at_once(registers[0], registers[0], registers[1], registers[2], arithmetic.mode);
    else
      arithmetic.compute({{&registers[0], &registers[1]},
                          {&registers[0], &registers[1], &registers[2], &registers[3]},
                          sim::all_lanes >> (sim::warp_size - lanes),
                          arithmetic.mode});
    for (int lane = 0; lane < lanes; ++lane)
      cases[first + lane].results = {registers[0][lane], registers[1][lane]};
  }
  return cases;
}

}  // namespace

std::string find_disagreements(const Form& form, const std::vector<Case>& cases) {
  const sim::ptx::Opcode opcode(form.opcode);
  const auto arithmetic =
      sim::find_arithmetic(opcode, written_operands(form.results), written_operands(form.sources));
  if (!arithmetic) return form.opcode + ": unknown to the simulator\n";

  constexpr int most_shown = 6;
  const std::vector<Case> simulated = simulate(*arithmetic, cases);
  std::ostringstream shown;
  shown << std::hex;
  int count = 0;
  for (std::size_t index = 0; index < cases.size(); ++index)
    for (std::size_t slot = 0; slot < form.results.size(); ++slot) {
      const Case& one = cases[index];
      const u64 ours = own_bits(form.results[slot], simulated[index].results[slot]);
      const u64 theirs = own_bits(form.results[slot], one.results[slot]);
      if (agrees(opcode, one.sources[0], ours, theirs) || ++count > most_shown) continue;
      for (std::size_t source = 0; source < form.sources.size(); ++source)
        shown << ' ' << own_bits(form.sources[source], one.sources[source]);
      shown << ": result " << slot << " is " << ours << ", on the GPU " << theirs << '\n';
    }
  if (count == 0) return {};
  return form.opcode + ": " + std::to_string(count) + " of " + std::to_string(cases.size()) +
         " differ\n" + shown.str();
}

}  // namespace kata::differential
