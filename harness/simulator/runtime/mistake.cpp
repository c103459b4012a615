#include "simulator/runtime/mistake.hpp"

#include <set>
#include <utility>

#include "events/channel.hpp"

namespace kata::sim::runtime {

Mistake::Mistake(const char* kind, const char* variant) : finding_{kind, variant} {
  with("call", this_call().name());
  finding_.locations.push_back({"call", this_call().frames, this_call().where()});
}

Mistake& Mistake::with(const char* fact, std::int64_t value) {
  finding_.facts.emplace_back(fact, value);
  return *this;
}

Mistake& Mistake::with(const char* fact, const std::string& value) {
  finding_.facts.emplace_back(fact, value);
  return *this;
}

Mistake& Mistake::at(const char* role, const events::HostStack& where) {
  if (!where.empty()) finding_.locations.push_back({role, {}, where});
  return *this;
}

Mistake& Mistake::about(const Region& region) {
  const char* space = region.space == Space::constant ? "constant" : "global";
  if (region.kind == Region::Kind::pinned) space = "pinned";
  if (region.kind == Region::Kind::managed) space = "managed";
  with("space", space).with("name", region.name).with("size", region.size);
  with("noun", region.noun());
  return at("free", region.freed_at).at("allocation", region.allocated_at);
}

Mistake& Mistake::as_warning() {
  finding_.severity = events::Severity::warning;
  return *this;
}

void Mistake::report() const {
  struct Reported : std::set<std::pair<std::string, events::HostStack>> {};
  const events::Location& place = finding_.locations.front();
  std::string what = finding_.variant;
  for (const auto& [file, line] : place.device) what += ' ' + file + ':' + std::to_string(line);
  if (this_thread().call != nullptr && this_call().is_rehearsal) return;
  if (global<Reported>().emplace(what, place.host).second) events::emit(finding_);
}

void Mistake::refuse(cudaError_t code) const {
  Mistake(*this).with("error", cudaGetErrorName(code)).report();
  throw Failure{code};
}

void Mistake::stop() const { events::stop(finding_); }

void check_argument(bool valid, const char* argument, std::int64_t value) {
  if (valid) return;
  misuse("bad-argument")
      .with("argument", argument)
      .with("value", value)
      .refuse(cudaErrorInvalidValue);
}

void unsupported(const char* feature) {
  Mistake("unsupported", "runtime-feature").with("feature", feature).stop();
}

}  // namespace kata::sim::runtime

/// The grader's link stubs call this in place of each library function that we do not define.
extern "C" void kata_sim_unsupported(const char* name) {
  const kata::sim::runtime::Call call(name);
  kata::sim::runtime::Mistake("unsupported", "library-call").stop();
}
