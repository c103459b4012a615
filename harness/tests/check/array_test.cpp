// Arrays of any rank and element, and the directions in which a problem grows.

#include <cmath>
#include <cstdint>

#include "check/check.hpp"
#include "check/detail/direction.hpp"

TEST_CASE("a half rounds to nearest, ties to even, down to its smallest subnormal") {
  CHECK(double(kata::Half(1 + 0x1p-11)) == 1);
  CHECK(double(kata::Half(1 + 3 * 0x1p-11)) == 1 + 0x1p-9);
  CHECK(double(kata::Half(-0x1p-24)) == -0x1p-24);
  CHECK(double(kata::Half(0x1p-25)) == 0);
  CHECK(double(kata::Half(65519)) == 65504);
  CHECK(std::isinf(kata::Half(1e9)));
  CHECK(std::bit_cast<std::uint16_t>(kata::Half(-2.5)) == 0xc100);
}

TEST_CASE("an array of four sides is row-major, and names its elements by all four") {
  const auto digits = [](int i, int j, int k, int l) { return 1000 * i + 100 * j + 10 * k + l; };
  const auto array = kata::input<unsigned>("a", {2, 3, 4, 5}, digits, kata::on_host);
  CHECK(array.at(1, 2, 0, 4) == 1204);
  CHECK(array.at(1 * 12 + 2 * 4 + 3, 1) == 1231);
  CHECK(array.extents().subscript(1 * 12 + 2 * 4 + 3, 1) == "[1][2][3][1]");
}

TEST_CASE("unsigned elements are drawn from their whole range") {
  const auto bytes = kata::random_input<std::uint8_t>("bytes", {4096}, {}, kata::on_host);
  double least = 255, most = 0;
  for (int i = 0; i < bytes.rows(); ++i) {
    least = std::min(least, bytes.at(i));
    most = std::max(most, bytes.at(i));
  }
  CHECK(least == 0);
  CHECK(most == 255);
}

TEST_CASE("every direction ends at an edge of the contract, and stays within it") {
  const kata::detail::Contract contract{
      .dimensions = {{"rows", 1, 1 << 24}, {"cols", 128, 1 << 18, 128}},
      .allows = [](const auto& sizes) { return 1.0 * sizes[0] * sizes[1] <= 0x1p30; }};
  const auto directions = kata::detail::directions_of(contract);
  REQUIRE(directions.size() == 3);
  CHECK(directions[1].at(directions[1].top())[1] == 1 << 18);
  for (const std::size_t limited : {0, 2}) {
    const auto edge = directions[limited].at(directions[limited].top());
    CHECK(contract.allows(edge));
    CHECK(1.0 * edge[0] * edge[1] > 0.9 * 0x1p30);
    CHECK(edge[1] % 128 == 0);
  }
}
