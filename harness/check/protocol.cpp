// All of the check library's JSON, in one file because nlohmann/json is slow to compile.

#include "check/protocol.hpp"

#include <cstdlib>
#include <cstring>
#include <nlohmann/json.hpp>

#include "check/detail/announce.hpp"
#include "check/detail/session.hpp"
#include "check/picture.hpp"
#include "events/channel.hpp"

namespace kata {
namespace {

using nlohmann::json;

template <class T>
json or_null(const std::optional<T>& value) {
  return value ? json(*value) : json();
}

json unless_zero(double value) { return value == 0 ? json() : json(value); }

std::string version(int major, int minor) {
  return std::to_string(major) + '.' + std::to_string(minor);
}

std::string cuda_version(int number) { return version(number / 1000, number % 1000 / 10); }

/// Adds the name of the part that is running.
void emit_in_part(const char* event, json fields) {
  fields["part"] = detail::session().part.name;
  events::emit(event, std::move(fields));
}

json describe(const std::vector<LabelledPoint>& points) {
  json list = json::array();
  for (const LabelledPoint& point : points) list.push_back({point.x, point.y, point.label});
  return list;
}

}  // namespace

Config read_config() {
  Config config;
  char* text = std::getenv("KATA_CHECK_CONFIG");
  if (text == nullptr) return config;
  const json fields = json::parse(text);
  std::memset(text, 0, std::strlen(text));  // It holds the seed, which may be private.
  config.seed = fields.value("seed", config.seed);
  config.cases = fields.value("cases", config.cases);
  config.large_cases = fields.value("large_cases", config.large_cases);
  config.estimates = fields.value("estimates", config.estimates);
  config.benchmarks = fields.value("benchmarks", config.benchmarks);
  config.ungraded_benchmarks = fields.value("ungraded_benchmarks", config.ungraded_benchmarks);
  config.keep_going = fields.value("keep_going", config.keep_going);
  config.host_seconds = fields.value("host_seconds", config.host_seconds);
  config.parts = fields.value("parts", config.parts);
  return config;
}

void show_image(const std::string& title, Shape shape, const ValueAt& pixel) {
  constexpr int longest_side = 128;
  const int step = (std::max(shape.rows, shape.cols) + longest_side - 1) / longest_side;
  json pixels = json::array();
  for (int row = 0; row < shape.rows; row += step)
    for (int col = 0; col < shape.cols; col += step) pixels.push_back(pixel(row, col));
  events::emit("picture", {{"title", title},
                           {"type", "image"},
                           {"rows", (shape.rows + step - 1) / step},
                           {"cols", (shape.cols + step - 1) / step},
                           {"pixels", pixels}});
}

void show_arrows(const std::string& title, const std::vector<Arrow>& arrows) {
  json list = json::array();
  for (const Arrow& arrow : arrows) list.push_back({arrow.x, arrow.y, arrow.dx, arrow.dy});
  events::emit("picture", {{"title", title}, {"type", "arrows"}, {"arrows", list}});
}

void show_points(const std::string& title, const std::vector<LabelledPoint>& points,
                 const std::vector<LabelledPoint>& marks) {
  events::emit("picture", {{"title", title},
                           {"type", "points"},
                           {"points", describe(points)},
                           {"marks", describe(marks)}});
}

namespace detail::announce {

void plan(bool simulator, const std::vector<std::string>& parts,
          const std::vector<PlannedCase>& cases) {
  json benchmarks = json::array();
  for (const PlannedCase& test : cases)
    if (test.stage.ends_with("benchmark"))
      benchmarks.push_back({{"name", test.name}, {"part", test.part}});
  events::emit(
      "plan",
      {{"backend", simulator ? "sim" : "gpu"}, {"parts", parts}, {"benchmarks", benchmarks}});
}

void device(const Card& card, const Peak& peak) {
  events::emit("device", {{"name", card.name},
                          {"capability", version(card.major, card.minor)},
                          {"sms", card.sms},
                          {"driver", cuda_version(card.driver)},
                          {"toolkit", cuda_version(card.toolkit)},
                          {"peak_gflops", peak.gflops},
                          {"peak_gbs", peak.gbs},
                          {"peak_source", peak.measured ? "measured" : "attributes"}});
}

void begin_case(const std::string& name) {
  std::string stage = session().test.stage;
  if (stage.empty() || stage == "simulator" || stage == "gpu") stage = "case";
  if (stage == "ungraded benchmark") stage = "benchmark";
  emit_in_part("case", {{"name", session().test.hidden ? "hidden" : name},
                        {"hidden", session().test.hidden},
                        {"stage", stage}});
}

void error_map(const std::string& array, const ErrorMap& map) {
  events::emit("error_map", {{"array", array},
                             {"rows", map.shape.rows},
                             {"cols", map.shape.cols},
                             {"cell_rows", map.cell.rows},
                             {"cell_cols", map.cell.cols},
                             {"cells", map.cells}});
}

void budget(const std::string& what, double measured, double limit, bool is_cap, bool met,
            bool attempted) {
  emit_in_part("budget", {{"what", what},
                          {"measured", measured},
                          {"limit", limit},
                          {"bound", is_cap ? "at most" : "at least"},
                          {"met", met},
                          {"attempted", attempted}});
}

void benchmark(const Speed& speed) {
  const Benchmark& asked = speed.benchmark;
  const Timings& timings = speed.timings;
  const std::optional<Summary>& baseline = timings.baseline_ms;
  emit_in_part("benchmark", {{"name", asked.name},
                             {"ms", timings.ms.median},
                             {"spread", timings.ms.spread},
                             {"samples", timings.ms.samples},
                             {"gflops", speed.gflops},
                             {"gbs", speed.gbs},
                             {"flops", asked.flops},
                             {"bytes", asked.bytes},
                             {"ceiling", speed.ceiling},
                             {"percent_of_ceiling", speed.percent_of_ceiling},
                             {"percent_of_peak_flops", speed.percent_of_peak_flops},
                             {"percent_of_peak_bandwidth", speed.percent_of_peak_bandwidth},
                             {"baseline", baseline ? json(asked.baseline.name) : json()},
                             {"baseline_ms", baseline ? json(baseline->median) : json()},
                             {"baseline_spread", baseline ? json(baseline->spread) : json()},
                             {"ratio", or_null(speed.ratio)},
                             {"bar", unless_zero(asked.bar)},
                             {"goal", unless_zero(asked.goal)},
                             {"bar_ms", unless_zero(asked.bar_ms)},
                             {"goal_ms", unless_zero(asked.goal_ms)},
                             {"met", or_null(speed.met)},
                             {"clock_mhz", timings.clock_mhz},
                             {"throttled", speed.throttled},
                             {"noisy", speed.noisy},
                             {"other_stream", timings.other_stream}});
}

void planned_case(const PlannedCase& test) {
  events::emit("planned_case", {{"number", test.number},
                                {"name", test.name},
                                {"part", test.part},
                                {"has_budget", test.stage == "budget"},
                                {"hidden", test.hidden}});
}

void end_case(const PlannedCase& test, bool finished, bool correct) {
  events::emit("end_case", {{"number", test.number}, {"finished", finished}, {"correct", correct}});
}

void end_part(std::optional<bool> correct, std::optional<bool> clean, std::optional<bool> budget) {
  events::emit("part", {{"name", session().part.name},
                        {"correct", or_null(correct)},
                        {"clean", or_null(clean)},
                        {"budget", or_null(budget)}});
}

void error(const std::string& message) { events::emit("error", {{"message", message}}); }

void done(bool passed) { events::emit("done", {{"passed", passed}}); }

}  // namespace detail::announce
}  // namespace kata
