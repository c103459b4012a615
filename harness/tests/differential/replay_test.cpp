/// @file
/// Holds the arithmetic to the answers that an H100 gave.
#include <doctest/doctest.h>

#include <fstream>

#include "simulator/machine/arithmetic/arithmetic.hpp"
#include "tests/differential/cases.hpp"

using namespace kata::differential;

TEST_CASE("every recorded form agrees with the H100") {
  const std::vector<Form> forms = read_forms(KATA_RECORDING "/forms");
  REQUIRE(!forms.empty());
  std::ifstream answers(KATA_RECORDING "/answers", std::ios::binary);
  for (const Form& form : forms) {
    std::vector<Case> cases = make_cases(form, recorded_random_cases);
    for (Case& one : cases)
      for (std::size_t slot = 0; slot < form.results.size(); ++slot)
        answers.read(reinterpret_cast<char*>(&one.results[slot]),
                     operand_bytes(form.results[slot]));
    const std::string disagreements = find_disagreements(form, cases);
    CHECK_MESSAGE(disagreements.empty(), disagreements);
  }
  CHECK_MESSAGE(answers.good(), "the recording has too few cases: make it again");
  CHECK_MESSAGE(answers.peek() == EOF, "the recording has too many cases: make it again");
}

TEST_CASE("the comparison allows an approximate form its error, and others none") {
  const auto accepts = [](const char* opcode, std::uint64_t answer) {
    constexpr std::uint64_t four = 0x40800000;
    return find_disagreements({opcode, {"f32"}, {"f32"}}, {{{four}, {answer}}}).empty();
  };
  constexpr std::uint64_t two = 0x40000000;
  CHECK(accepts("sqrt.rn.f32", two));
  CHECK_FALSE(accepts("sqrt.rn.f32", two + 1));
  CHECK(accepts("sqrt.approx.f32", two + 1));
  CHECK_FALSE(accepts("sqrt.approx.f32", two + 3));
  CHECK_FALSE(accepts("sqrt.approx.f32", 0x7fffffff));
}

TEST_CASE("no form ignores a modifier or an operand that it does not know") {
  using kata::sim::find_arithmetic, kata::sim::ptx::Opcode;
  for (const Form& form : read_forms(KATA_RECORDING "/forms")) {
    CAPTURE(form.opcode);
    const int results = written_operands(form.results), sources = written_operands(form.sources);
    CHECK_FALSE(find_arithmetic(Opcode(form.opcode + ".novel"), results, sources));
    CHECK_FALSE(find_arithmetic(Opcode(form.opcode + ".b128"), results, sources));
    CHECK_FALSE(find_arithmetic(Opcode(form.opcode), results, sources + 1));
    CHECK_FALSE(find_arithmetic(Opcode(form.opcode), results, sources - 1));
    CHECK_FALSE(find_arithmetic(Opcode(form.opcode), 0, sources));
  }
}
