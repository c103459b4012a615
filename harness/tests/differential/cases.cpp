#include "tests/differential/cases.hpp"

#include <algorithm>
#include <fstream>
#include <random>
#include <sstream>

namespace kata::differential {
namespace {

using u64 = std::uint64_t;
using Random = std::mt19937_64;

u64 low_bits(u64 count) { return count < 64 ? (u64{1} << count) - 1 : ~u64{0}; }

template <class Values>
auto pick(const Values& values, Random& random) {
  return values[random() % std::size(values)];
}

/// Random bits that often end in a run of zeros or ones, which is where rounding is decided.
u64 random_digits(int count, Random& random) {
  const u64 digits = random() & low_bits(count), tail = low_bits(random() % (count + 1));
  const u64 choices[] = {digits, digits & ~tail, digits | tail};
  return pick(choices, random);
}

/// The values of one kind of operand.
class Values {
 public:
  explicit Values(const std::string& kind) : bits_(8 * operand_bytes(kind)) {
    packed_ = kind.ends_with("x2");
    if (packed_) bits_ = 16;
    if (kind.starts_with("bf") || kind.starts_with("f")) {
      fraction_bits_ = kind[0] == 'b' ? 7 : bits_ == 16 ? 10 : bits_ == 32 ? 23 : 52;
      add_float_edges();
    } else if (kind == "pred" || kind == "carry") {
      bits_ = 1, edges_ = {0, 1};
    } else if (kind == "count") {
      limit_ = 72, edges_ = {0, 1, 32, 31, 64, 257, 63, 0xffffffff, 33, 16, 15, 65, 255, 256};
    } else if (kind == "position") {
      limit_ = 32, edges_ = {0, 1, 16, 31};
    } else if (kind.starts_with("0x")) {
      limit_ = 0, edges_ = {std::stoull(kind, nullptr, 16)};
    } else {
      add_integer_edges(kind.ends_with("8") ? 8 : bits_);
    }
  }

  /// The most telling come first.
  [[nodiscard]] const std::vector<u64>& edges() const { return edges_; }

  /// `other` is the operand before: a value near it cancels, or compares equal.
  u64 draw(u64 other, Random& random) const {
    const u64 choice = random() % 8;
    if (choice < 2 || limit_ == 0) return pick(edges_, random);
    if (limit_ != no_limit) return random() % limit_;
    if (choice == 2) {
      const u64 sign = random() % 2 << (bits_ - 1);
      return (other ^ sign) + random() % 3 - 1;
    }
    if (fraction_bits_ != 0) return draw_float(random);
    const u64 digits = random_digits(choice < 5 ? bits_ : 1 + random() % bits_, random);
    return random() % 2 == 0 ? digits : -digits;
  }

  /// Adds the second element of a pair, and stray bits that the instruction has to ignore.
  u64 to_register(u64 value, Random& random) const {
    value &= low_bits(bits_);
    if (bits_ == 1 || bits_ == 64) return value;
    if (packed_) value |= (pick(edges_, random) ^ (value & 0x7f)) << 16;
    return value | random() << (packed_ ? 32 : bits_);
  }

 private:
  static constexpr u64 no_limit = ~u64{0};

  [[nodiscard]] int bias() const { return (1 << (bits_ - fraction_bits_ - 2)) - 1; }
  [[nodiscard]] u64 power_of_two(int exponent) const {
    return static_cast<u64>(std::clamp(exponent + bias(), 0, 2 * bias())) << fraction_bits_;
  }

  void add_integer_edges(int bits) {
    const u64 top = u64{1} << (bits - 1), ones = ~u64{0};
    edges_ = {0, 1, ones, top, top - 1, 2, 0x80ff7f0180017fff, ones - 2, top + 1, 7};
    for (const int bit : {7, 8, 15, 16, 23, 24, 31, 32, 53})
      if (bit < bits - 1)
        for (const u64 power = u64{1} << bit;
             const u64 edge : {power, power - 1, ~power, power + 1})
          edges_.push_back(edge);
  }

  void add_float_edges() {
    const u64 sign = u64{1} << (bits_ - 1), normal = u64{1} << fraction_bits_, quiet = normal / 2;
    const u64 infinity = sign - normal, one = power_of_two(0);
    edges_ = {0,
              sign | one,
              infinity,
              infinity | quiet | 5,
              sign | infinity | quiet / 2 | 3,
              normal,
              one - 1,
              sign,
              sign | infinity,
              one,
              1,
              sign | (normal - 1),
              infinity - 1,
              one + 1,
              power_of_two(-1),
              power_of_two(1) | quiet / 2,
              sign | one | quiet,
              power_of_two(-fraction_bits_ - 1),
              sign | (infinity - 1),
              normal + 1,
              sign - 1,
              infinity | 1,
              sign | infinity | quiet};
    // The ends of the integer types and of the narrower formats.
    for (const int exponent : {7, 8, 15, 16, 31, 32, 63, 64, 126, 128, -14, -24, -25, -126, -150})
      if (const u64 power = power_of_two(exponent); power != 0)
        edges_.insert(edges_.end(), {power, power - 1, sign | power, sign | (power + 1),
                                     power - (normal >> 23) - 1, power - (normal >> 10)});
  }

  u64 draw_float(Random& random) const {
    const std::pair<int, int> ranges[] = {
        {-3, 3},          {-3, 3}, {-26, 17}, {-2, 65}, {-152, -120}, {-bias() - 3, -bias() + 3},
        {-bias(), bias()}};
    const auto [low, high] = pick(ranges, random);
    const u64 exponent = power_of_two(low + static_cast<int>(random() % (high - low + 1)));
    const u64 sign = random() % 2 << (bits_ - 1);
    return sign | exponent | random_digits(fraction_bits_, random);
  }

  int bits_, fraction_bits_ = 0;
  bool packed_ = false;
  u64 limit_ = no_limit;
  std::vector<u64> edges_;
};

}  // namespace

std::vector<Form> read_forms(const std::string& path) {
  std::vector<Form> forms;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    Form& form = forms.emplace_back();
    std::istringstream words(line);
    words >> form.opcode;
    for (std::string word; words >> word && word != "=";) form.results.push_back(word);
    for (std::string word; words >> word;) form.sources.push_back(word);
  }
  return forms;
}

int operand_bytes(const std::string& kind) {
  if (kind == "pred" || kind == "carry") return 1;
  if (kind.starts_with("0x")) return 4;
  return kind.ends_with("64") ? 8 : kind.ends_with("16") || kind.ends_with("8") ? 2 : 4;
}

int written_operands(const std::vector<std::string>& kinds) {
  return static_cast<int>(kinds.size()) - (kinds.back() == "carry");
}

std::vector<Case> make_cases(const Form& form, int random_cases) {
  const std::vector<Values> operands(form.sources.begin(), form.sources.end());
  constexpr std::size_t edges_by_arity[] = {0, 128, 20, 7, 4};
  Random random(20);  // The same for all forms: variants then compress well together.

  std::vector<Case> cases(1);
  for (std::size_t slot = 0; slot < operands.size(); ++slot) {
    const std::vector<u64>& edges = operands[slot].edges();
    std::vector<Case> longer;
    for (Case one : cases)
      for (std::size_t at = 0; at < std::min(edges.size(), edges_by_arity[operands.size()]); ++at) {
        one.sources[slot] = operands[slot].to_register(edges[at], random);
        longer.push_back(one);
      }
    cases = std::move(longer);
  }

  for (int count = 0; count < random_cases; ++count) {
    Case& one = cases.emplace_back();
    u64 previous = random();
    for (std::size_t slot = 0; slot < operands.size(); ++slot) {
      previous = operands[slot].draw(previous, random);
      one.sources[slot] = operands[slot].to_register(previous, random);
    }
  }
  return cases;
}

}  // namespace kata::differential
