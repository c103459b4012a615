#include "simulator/observers/request_cost.hpp"

#include <doctest/doctest.h>

#include <fstream>
#include <sstream>
#include <string>

namespace kata::sim {
namespace {

Request spaced(std::uint32_t size, std::uint64_t stride) {
  Request request{all_lanes, size};
  for (int lane = 0; lane < warp_size; ++lane) request.addresses[lane] = lane * stride;
  return request;
}

TEST_CASE("requests cost what an H100 counted") {
  std::ifstream file(KATA_TEST_DATA "/h100_requests.txt");
  int requests = 0;
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with('#')) continue;
    INFO(line);
    std::istringstream fields(line);
    Request request;
    std::uint32_t shared_load = 0, shared_store = 0, global_load = 0, global_store = 0;
    fields >> request.size >> shared_load >> shared_store >> global_load >> global_store;
    for (int lane = 0, element = 0; fields >> element; ++lane) {
      if (element >= 0) request.lanes |= lane_bit(lane);
      request.addresses[lane] = element * std::uint64_t{request.size};
    }
    CHECK(shared_load_cost(request).wavefronts == shared_load);
    CHECK(shared_store_cost(request).wavefronts == shared_store);
    CHECK(sector_cost(request).sectors == global_load);
    CHECK(sector_cost(request).sectors == global_store);
    ++requests;
  }
  CHECK(requests == 316);
}

TEST_CASE("the ideal is what the same request would cost at best") {
  CHECK(sector_cost(spaced(4, 0)).ideal == 1);
  CHECK(sector_cost(spaced(1, 64)).ideal == 1);
  CHECK(sector_cost(spaced(16, 64)).ideal == 16);
  CHECK(shared_load_cost(spaced(4, 128)).ideal == 1);
  CHECK(shared_load_cost(spaced(16, 128)).ideal == 4);
  CHECK(shared_load_cost(spaced(16, 0)).ideal == 2);
  CHECK(shared_store_cost(spaced(16, 0)).ideal == 4);
}

TEST_CASE("a global request passes L1 as its banks and its cache lines allow") {
  CHECK(sector_cost(spaced(1, 1)).wavefronts == 1);
  CHECK(sector_cost(spaced(4, 8)).wavefronts == 2);
  CHECK(sector_cost(spaced(16, 16)).wavefronts == 4);
  CHECK(sector_cost(spaced(16, 0)).wavefronts == 4);
  CHECK(sector_cost(spaced(4, 128)).wavefronts == 32);
  CHECK(sector_cost(spaced(4, 132)).wavefronts == 8);
}

}  // namespace
}  // namespace kata::sim
