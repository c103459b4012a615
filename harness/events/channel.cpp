#include "events/channel.hpp"

#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <nlohmann/json.hpp>

namespace kata::events {
namespace {

using nlohmann::json;

/// Overwrites the value too, because /proc/self/environ shows it even after unsetenv.
std::string take_variable(const char* name, const char* fallback) {
  char* value = std::getenv(name);
  if (value == nullptr) return fallback;
  std::string copy = value;
  std::memset(value, 0, copy.size());
  unsetenv(name);
  return copy;
}

// Never destroyed: the program's own static destructors may still have something to report.
const std::string& token = *new std::string(take_variable("KATA_REPORT_TOKEN", ""));
std::FILE* const output = fdopen(std::stoi(take_variable("KATA_REPORT_FD", "2")), "a");
std::atomic<int> errors = 0;

json describe(const Location& location) {
  json frames = json::array();
  for (const SourceLine& frame : location.device)
    frames.push_back({{"file", frame.file}, {"line", frame.line}});
  return {{"role", location.role}, {"device", frames}, {"host", location.host}};
}

}  // namespace

void emit(std::string_view event, json fields) {
  fields["event"] = event;
  fields["token"] = token;
  const std::string line = fields.dump(-1, ' ', false, json::error_handler_t::replace) + '\n';
  std::fwrite(line.data(), 1, line.size(), output);
  std::fflush(output);
}

void emit(const Finding& finding) {
  json locations = json::array();
  for (const Location& location : finding.locations) locations.push_back(describe(location));
  json facts = json::object();
  for (const auto& [name, fact] : finding.facts)
    facts[name] = std::visit([](const auto& value) { return json(value); }, fact);
  const bool is_error = finding.severity == Severity::error;
  errors += is_error;
  emit("finding", {{"kind", finding.kind},
                   {"variant", finding.variant},
                   {"severity", is_error ? "error" : "warning"},
                   {"locations", locations},
                   {"facts", facts},
                   {"count", finding.count}});
}

int error_count() { return errors; }

void stop(const Finding& finding) {
  emit(finding);
  emit("stopped", json::object());
  std::fflush(stdout);
  _exit(EXIT_FAILURE);
}

}  // namespace kata::events
