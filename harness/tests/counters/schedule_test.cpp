#include "simulator/model/schedule.hpp"

#include <doctest/doctest.h>

#include <string>

namespace kata::sim {
namespace {

/// The cost of each statement of `body`. %r1 differs between lanes, and %r2 does not.
std::vector<InstructionCost> costs(const std::string& body) {
  const ptx::Module module = ptx::parse(
      ".version 8.0\n.target sm_80\n.address_size 64\n.visible .entry k() {\n"
      ".reg .b32 %r<9>; .reg .pred %p<2>; mov.u32 %r1, %tid.x; mov.u32 %r2, %ctaid.x;\n" +
      body + "\nret;\n}\n");
  std::vector<InstructionCost> found;
  for (const Scheduled& statement : plan_schedule(module.functions.at("k")).statements)
    found.push_back(statement.cost);
  return {found.begin() + 2, found.end()};
}

TEST_CASE("a divisor's reciprocal is worked out once") {
  const auto twice = costs("div.s32 %r3, %r1, %r2; rem.s32 %r4, %r3, %r2; div.s32 %r5, %r1, %r4;");
  CHECK(twice[0].use.special > 0);
  CHECK(twice[1].use.special == 0);
  CHECK(twice[2].use.special > 0);
  CHECK(costs("L: div.s32 %r1, %r1, %r2; @%p1 bra L;")[0].use.special == 0);
  CHECK(costs("L: div.s32 %r1, %r1, %r3; add.s32 %r3, %r1, 1; @%p1 bra L;")[0].use.special > 0);
}

TEST_CASE("a constant is an operand only at a fixed address") {
  const auto loads = costs("ld.const.u32 %r3, [table+4]; ld.const.u32 %r4, [%r2];");
  CHECK(loads[0].latency == 0);
  CHECK(loads[1].latency > 0);
}

TEST_CASE("nothing passes the first shuffle of a loop that lanes may leave apart") {
  const auto until = [](const std::string& bound) {
    const std::string shuffle = "shfl.sync.bfly.b32 %r3, %r3, 1, 31, -1;";
    return costs("L:" + shuffle + shuffle + "add.s32 %r4, %r4, 1; setp.lt.s32 %p1, %r4, " + bound +
                 "; @%p1 bra L;");
  };
  CHECK(until("%r1")[0].branches);
  CHECK_FALSE(until("%r1")[1].branches);
  CHECK_FALSE(until("%r2")[0].branches);
}

}  // namespace
}  // namespace kata::sim
