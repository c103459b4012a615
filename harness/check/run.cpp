#include "check/run.hpp"

#include "check/benchmark.hpp"
#include "check/detail/backend.hpp"
#include "check/detail/session.hpp"
#include "check/detail/steps.hpp"

namespace kata {

void run(const std::string& label, const Call& call) { detail::run_once(label, call, false); }

void run(const Call& call) { run("", call); }

void measure(const Benchmark& benchmark, const Call& call) {
  detail::CaseState& test = detail::session().test;
  detail::begin_run(benchmark.name);
  detail::Speed speed = detail::backend::time(benchmark, call);
  detail::inspect_arrays();
  detail::read_outputs();
  if (benchmark.name.empty()) speed.benchmark.name = test.name;
  test.run.speed = std::move(speed);
}

std::string sizes(std::initializer_list<std::pair<const char*, long>> named) {
  std::string label;
  for (const auto& [name, size] : named) {
    if (!label.empty()) label += ", ";
    label.append(name).append(" = ").append(std::to_string(size));
  }
  return label;
}

void allow(Allowed allowed) { detail::session().test.allowed = allowed; }

void set_instruction_budget(std::uint64_t warp_instructions) {
  detail::backend::set_instruction_budget(warp_instructions);
}

void set_device_count(int devices) { detail::backend::set_device_count(devices); }

void limit_device_memory(std::size_t bytes) { detail::backend::set_memory_limit(bytes); }

}  // namespace kata
