#include "simulator/model/merging.hpp"

#include <doctest/doctest.h>

#include <string>

namespace kata::sim {
namespace {

/// The pieces of each planned statement, as "offset:size"; "-" for one with none. In `body`, %r1
/// is the address of a thread's row of `pitch` bytes.
std::string pieces(int pitch, const std::string& body, std::uint32_t array_alignment = 16,
                   std::string_view space = "shared") {
  const ptx::Module module = ptx::parse(
      ".version 8.0\n.target sm_80\n.address_size 64\n.visible .entry k() {\n"
      ".reg .b32 %r<9>; .reg .f32 %f<9>; .reg .pred %p<2>; .shared .align 4 .b8 cells[4096];\n"
      "mov.u32 %r2, %tid.x; mov.u32 %r3, cells; mad.lo.s32 %r1, %r2, " +
      std::to_string(pitch) + ", %r3;\n" + body + "\nret;\n}\n");
  const ptx::Function& function = module.functions.at("k");
  const MergePlan plan = plan_merging(function, array_alignment, space);
  std::string text;
  for (const ptx::Statement& statement : function.statements) {
    if (!plan.contains(&statement)) continue;
    if (plan.at(&statement).empty()) text += " -";
    for (const Piece& piece : plan.at(&statement))
      text += " " + std::to_string(piece.offset) + ":" + std::to_string(piece.size);
  }
  return text.empty() ? text : text.substr(1);
}

std::string load_at(int offset) {
  return "ld.shared.f32 %f1, [%r1+" + std::to_string(offset) + "];";
}
std::string store_at(int offset) {
  return "st.shared.f32 [%r1+" + std::to_string(offset) + "], %f1;";
}

TEST_CASE("loads merge as far as their base is provably aligned") {
  const std::string four = load_at(0) + load_at(4) + load_at(8) + load_at(12);
  CHECK(pieces(128, four) == "0:16 - - -");
  CHECK(pieces(136, four) == "0:8 - 0:8 -");
  CHECK(pieces(132, four) == "0:4 0:4 0:4 0:4");
  CHECK(pieces(128, four, 4) == "0:4 0:4 0:4 0:4");
  CHECK(pieces(128, "L: " + four + "add.s32 %r1, %r1, 16; @%p1 bra L;") == "0:16 - - -");
  CHECK(pieces(128, "L: " + four + "add.s32 %r1, %r1, 24; @%p1 bra L;") == "0:8 - 0:8 -");
}

TEST_CASE("constants merge across accesses to shared memory") {
  const std::string body = "ld.const.f32 %f2, [%r1];" + store_at(0) + "ld.const.f32 %f3, [%r1+4];";
  CHECK(pieces(8, body, 16, "const") == "0:8 -");
  CHECK(pieces(4, body, 16, "const") == "0:4 0:4");
}

TEST_CASE("a load may fetch one word too many, and a store may not") {
  CHECK(pieces(16, load_at(4) + load_at(8) + load_at(12)) == "-4:16 - -");
  CHECK(pieces(16, load_at(4) + load_at(8)) == "0:4 0:4");
  CHECK(pieces(16, store_at(0) + store_at(4) + store_at(8)) == "0:8 - 0:4");
}

TEST_CASE("what lies between two loads may keep them apart") {
  const auto around = [](const std::string& between) {
    return pieces(16, load_at(0) + between + load_at(4));
  };
  CHECK(around("st.global.f32 [%r4], %f1;") == "0:8 -");
  CHECK(around(store_at(64)) == "0:4 0:4 0:4");
  for (const char* obstacle : {"bar.sync 0;", "L:", "@%p1 ", "add.s32 %r1, %r1, 16;"}) {
    INFO(obstacle);
    CHECK(around(obstacle) == "0:4 0:4");
  }
}

TEST_CASE("a vector load shrinks to the elements that are used") {
  const std::string vector = "ld.shared.v4.f32 {%f1, %f2, %f3, %f4}, [%r1];";
  CHECK(pieces(16, vector + "add.f32 %f5, %f3, %f4;") == "8:8");
  CHECK(pieces(16, vector + "add.f32 %f5, %f1, %f3;") == "0:4 8:4");
  CHECK(pieces(16, vector + "fma.rn.f32 %f5, %f1, %f2, %f3;") == "0:16");
}

TEST_CASE("volatile accesses and bytes stay as written") {
  CHECK(pieces(16, "ld.volatile.shared.f32 %f1, [%r1]; ld.shared.u8 %r4, [%r1];").empty());
}

}  // namespace
}  // namespace kata::sim
