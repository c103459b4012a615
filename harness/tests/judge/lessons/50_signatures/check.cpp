#include "check/check.hpp"

#include <stdexcept>

#include "exercise.hpp"

#define EXPECT(condition) kata::expect_that(condition, #condition)

TEST_CASE("values") {
  kata::run([] {
    EXPECT(twice(21) == 42 && twice(0.25) == 0.5 && thrice(5L) == 15 && length("seven") == 5);
    EXPECT(shapes::largest({1, 7, 3}) == std::pair(1, 7.0f));
    EXPECT(greet(std::string(40, 'a')) == "hello, " + std::string(40, 'a'));
    EXPECT(std::string(motto()) == "measure");
  });
}

TEST_CASE("references and exceptions") {
  std::vector<int> numbers{7};
  int last = 0;
  float ends[2] = {};
  std::string complaint;
  kata::run([&] {
    count_up(numbers, last, ends);
    try {
      complain();
    } catch (const std::exception& error) {
      complaint = error.what();
    }
  });
  EXPECT((numbers == std::vector{7, 8, 9} && last == 9 && ends[0] == 7 && ends[1] == 9));
  EXPECT(complaint == "too large");
}

TEST_CASE("the check's own memory") {
  static const float constants[] = {1, 2, 3, 4, 5};
  float local[5];
  std::vector<float> heap(7);
  kata::run([&] {
    reverse(constants, local, 5);
    reverse(local, heap.data() + 1, 5);
    reverse(heap.data() + 1, heap.data() + 2, 1);
  });
  EXPECT(local[0] == 5 && local[4] == 1);
  EXPECT((heap == std::vector<float>{0, 1, 1, 3, 4, 5, 0}));
}

TEST_CASE("a struct, and a handle") {
  const auto x = kata::input<float>("x", {3}, [](int i, int) { return i + 1; });
  const std::vector<float> y{10, 20, 30};
  Moments found{};
  float dot = 0;
  kata::allow({.cublas = true});
  kata::run([&] {
    found = shapes::moments({x.data(), y.data(), 3});
    dot = library_dot(kata::cublas_handle(), x.data(), x.data(), 3);
  });
  EXPECT(found.sum == 66 && found.squares == 1694 && found.tag == 'm' && dot == 14);
}

TEST_CASE("the runtime") {
  for (int way = 0; way <= static_cast<int>(Way::threads); ++way) {
    auto x = kata::random_input<float>("x", {2000}, kata::small_integers,
                                       {.memory = kata::Memory::host, .writable = true});
    cudaError_t status = cudaErrorUnknown;
    kata::run(kata::sizes({{"way", way}}), [&] { status = add_one(Way(way), x.data(), 2000); });
    kata::expect_that(status == cudaSuccess, cudaGetErrorName(status));
    kata::expect_equal(x, [&](int i, int) { return x.at(i) + 1; });
  }
}
