// Runs small checks on the simulator's runtime, with host code and copies as the student.

#include <cuda_runtime_api.h>
#include <unistd.h>

#include <cmath>
#include <cstdio>
#include <nlohmann/json.hpp>
#include <stdexcept>

#include "check/check.hpp"
#include "check/detail/session.hpp"
#include "check/detail/steps.hpp"
#include "check/detail/storage.hpp"
#include "check/gemv.hpp"
#include "events/channel.hpp"

namespace {

using kata::detail::session;
using nlohmann::json;

/// The last event of each name that `check` reports, run as a part's only case.
json events_of(const std::function<void()>& check, const char* stage = "") {
  session().part = {.errors_before = kata::events::error_count()};
  session().test = {.name = "test", .stage = stage};
  std::FILE* log = std::tmpfile();
  const int saved = dup(STDERR_FILENO);
  dup2(fileno(log), STDERR_FILENO);
  json events = json::object();
  try {
    check();
    kata::detail::settle_run();
  } catch (const kata::detail::Stop&) {
    events["stopped"] = true;
  }
  dup2(saved, STDERR_FILENO);
  close(saved);

  std::fseek(log, 0, SEEK_SET);
  for (char line[8192]; std::fgets(line, sizeof line, log) != nullptr;) {
    const json event = json::parse(line);
    events[event["event"].get<std::string>()] = event;
  }
  std::fclose(log);
  return events;
}

std::string verdict(const json& events) {
  if (!events.contains("finding")) return "passed";
  const json& finding = events["finding"];
  return finding["kind"].get<std::string>() + '.' + finding["variant"].get<std::string>();
}

/// Stores, or does not store, the element (row, col) of a dense output.
using Student = std::function<void(float* out, int row, int col, float right)>;

void check_student(kata::Shape shape, const Student& student, kata::Sampled sampled = {}) {
  const auto in = kata::random_input<float>("in", shape, {.low = 1, .high = 2}, kata::on_host);
  auto out = kata::poisoned_output<float>("out", shape, kata::on_host);
  kata::run([&] {
    for (int row = 0; row < shape.rows; ++row)
      for (int col = 0; col < shape.cols; ++col) student(out.data(), row, col, in.at(row, col));
  });
  const auto oracle = [&](int row, int col) { return kata::Expected(in.at(row, col), 1e-6); };
  kata::expect_close(out, oracle, sampled);
}

/// Of a 20 x 18 output, in which the student stores what `value` makes of the right answer.
json events_for(const std::function<float(int row, int col, float right)>& value) {
  return events_of([&] {
    check_student({20, 18}, [&](float* out, int row, int col, float right) {
      out[row * 18 + col] = value(row, col, right);
    });
  });
}

}  // namespace

TEST_CASE("a wrong value's pattern is named") {
  CHECK(verdict(events_for([](int, int, float x) { return x; })) == "passed");
  CHECK(verdict(events_for([](int, int, float x) { return x + 1e-4f; })) ==
        "wrong-result.precision");
  CHECK(verdict(events_for([](int row, int, float x) { return row == 3 ? NAN : x; })) ==
        "wrong-result.not-finite");
  CHECK(verdict(events_for([](int, int col, float x) { return col >= 16 ? 0 : x; })) ==
        "wrong-result.edge-tiles");

  const json events = events_for([](int row, int col, float x) { return row == 1 && col ? 0 : x; });
  CHECK(verdict(events) == "wrong-result.too-large");
  CHECK(events["finding"]["facts"]["element"] == "[1][1]");
  CHECK(events["finding"]["facts"]["wrong"] == 17);
  CHECK(events["finding"]["facts"]["cols"] == "columns 1 to 17");
  CHECK(events["error_map"]["cells"][1] == ".xxxxxxxxxxxxxxxxx");
  CHECK(events.contains("stopped"));
}

TEST_CASE("a misplaced store's pattern is named") {
  const auto verdict_on = [](const Student& student) {
    return verdict(events_of([&] { check_student({3, 5}, student); }));
  };
  CHECK(verdict_on([](float*, int, int, float) {}) == "wrong-result.empty");
  CHECK(verdict_on([](float* out, int, int col, float x) { out[col] = x; }) ==
        "wrong-result.unwritten");
  CHECK(verdict_on([](float* out, int row, int col, float x) { out[col * 3 + row] = x; }) ==
        "wrong-result.transposed");
  CHECK(verdict_on([](float* out, int row, int col, float x) { out[row * 5 + col + 1] = x; }) ==
        "out-of-bounds.guard-zone");
}

TEST_CASE("the first oblong case to fail, after square ones, is named as such") {
  const json events = events_of([] {
    check_student({2, 2}, [](float* out, int row, int col, float x) { out[row * 2 + col] = x; });
    check_student({2, 3}, [](float* out, int row, int col, float) { out[row * 3 + col] = 0; });
  });
  CHECK(verdict(events) == "wrong-result.only-square");
}

TEST_CASE("sampling does not miss one unwritten element, and a vector's map is folded") {
  const Student student = [](float* out, int row, int, float right) {
    if (row != 4321) out[row] = right;
  };
  const json events = events_of([&] { check_student({10'000}, student, kata::Sampled{8}); });
  CHECK(verdict(events) == "wrong-result.unwritten");
  CHECK(events["error_map"]["cell_rows"] == 5);
  CHECK(events["error_map"]["cells"][864 / 64].get<std::string>()[864 % 64] == '?');
}

TEST_CASE("pitched device arrays are watched, however their inputs are rotated") {
  const auto copy_rows = [](std::size_t width, bool spoil_input) {
    return verdict(events_of([=] {
      auto in = kata::random_input<double>("in", {5, 3}, {}, kata::pitched);
      auto out = kata::poisoned_output<double>("out", {5, 3}, {.padding = 2});
      while (in.storage().contents().rotation == 0) in.storage().rotate(session().test.random);
      kata::run([&] {
        cudaMemset2D(out.data(), out.pitch(), 0, width * sizeof(double), 5);
        cudaMemcpy2D(out.data(), out.pitch(), in.data(), in.pitch(), 3 * sizeof(double), 5,
                     cudaMemcpyDeviceToDevice);
        if (spoil_input) cudaMemset(in.data() + 4 * in.stride(), 0, sizeof(double));
      });
      kata::expect_equal(out, [&](int row, int col) { return in.at(row, col); });
    }));
  };
  CHECK(copy_rows(3, false) == "passed");
  CHECK(copy_rows(4, false) == "out-of-bounds.guard-zone");
  CHECK(copy_rows(3, true) == "wrong-result.input-changed");
}

TEST_CASE("every run starts from poisoned outputs and fresh writable inputs") {
  const json events = events_of([] {
    auto y = kata::random_input<int>("y", {9}, kata::small_integers,
                                     {.memory = kata::Memory::pinned, .writable = true});
    auto out = kata::poisoned_output<int>("out", {1}, kata::on_host);
    kata::run([&] { *out.data() = ++*y.data(); });
    kata::run([&] { ++*y.data(); });
    kata::expect_equal(y, [&](int i, int) { return i == 0 ? y.at(0) + 1 : kata::untouched; });
    kata::expect_equal(out, [&](int, int) { return y.at(0) + 1; });
  });
  CHECK(verdict(events) == "wrong-result.empty");
  CHECK(events["finding"]["facts"]["name"] == "out");
}

TEST_CASE("an answer that changes between runs is not repeatable") {
  const auto with_step = [](float step) {
    return verdict(events_of([=] {
      auto out = kata::poisoned_output<float>("out", {1}, kata::on_host);
      float value = 1;
      kata::expect_repeatable(out, "", [&] { *out.data() = value += step; });
    }));
  };
  CHECK(with_step(0) == "passed");
  CHECK(with_step(0x1p-23f) == "wrong-result.not-repeatable");
}

TEST_CASE("work on the host is not allowed, but a look at the data is") {
  const auto download = [](bool upload, kata::Allowed allowed) {
    return verdict(events_of([=] {
      kata::allow(allowed);
      auto x = kata::random_input<float>("x", {1}, {}, kata::writable);
      kata::run([&] {
        float value = 0;
        cudaMemcpy(&value, x.data(), sizeof value, cudaMemcpyDeviceToHost);
        if (upload) cudaMemcpy(x.data(), &value, sizeof value, cudaMemcpyHostToDevice);
      });
    }));
  };
  CHECK(download(false, {}) == "passed");
  CHECK(download(true, {}) == "not-allowed.round-trip");
  CHECK(download(true, {.round_trips = true}) == "passed");
  CHECK(verdict(events_of([] { kata::count("", [] {}); }, "budget")) == "not-allowed.no-kernel");
}

TEST_CASE("an exception from the student is their finding") {
  const json events = events_of([] { kata::run([] { throw std::runtime_error("oops"); }); });
  CHECK(verdict(events) == "api-misuse.exception");
  CHECK(events["finding"]["facts"]["reason"] == "oops");
}

TEST_CASE("a missed budget names the line furthest above its ideal, and the case goes on") {
  using kata::Counts;
  kata::sim::LaunchRecord launch;
  launch.counts.lines = {
      {{"a.cu", 3}, {.global_load_sectors = 50, .ideal_global_load_sectors = 50}},
      {{"a.cu", 4}, {.global_load_sectors = 40, .ideal_global_load_sectors = 10}}};
  for (const auto& line : launch.counts.lines) launch.counts.total += line.counts;
  const kata::Usage used{{.launches = {launch, launch}}};
  const kata::Figure ratio =
      used.ratio(&Counts::global_load_sectors, &Counts::ideal_global_load_sectors);

  CHECK(verdict(events_of([&] { kata::expect_within({"x", ratio, 1.5}); })) == "passed");
  const json events = events_of([&] { kata::expect_within({"x", ratio, 1.25}); });
  CHECK(verdict(events) == "over-budget.above");
  CHECK(events["budget"]["measured"] == 1.5);
  CHECK(events["finding"]["locations"][0]["device"][0]["line"] == 4);
  CHECK_FALSE(events.contains("stopped"));
  CHECK(session().part.clean());
}

TEST_CASE("the largest of a product misses no row, even where threads share the rows out") {
  const kata::Shape shape{2049, 1025};  // Two shares, which meet within a row.
  for (const int winner : {0, 1024, 2048}) {
    const auto element = [&](int row, int) { return row == winner ? -1 : -2; };
    const auto m = kata::input<float>("m", shape, element, kata::on_host);
    const kata::Expected largest = kata::largest_of_product(m, [](int) { return 0.5; });
    CHECK(largest.value == -512.5);
    CHECK(largest.limit == kata::rounding_limit(0x1p-24, -1025, 1025, 1025));
  }
}
