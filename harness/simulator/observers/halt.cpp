#include "simulator/observers/halt.hpp"

namespace kata::sim {
namespace {

report::Finding classify(Halt::Reason reason) {
  switch (reason) {
    case Halt::Reason::assertion:
      return {"api-misuse", "assertion"};
    case Halt::Reason::trap:
      return {"api-misuse", "trap"};
    case Halt::Reason::stack_overflow:
      return {"out-of-bounds", "stack"};
    case Halt::Reason::bad_call:
      return {"out-of-bounds", "call"};
    case Halt::Reason::deadlock:
      return {"hang", "deadlock"};
    case Halt::Reason::endless_loop:
      return {"hang", "endless-loop"};
    case Halt::Reason::budget:
      return {"hang", "budget"};
    case Halt::Reason::unsupported:
      break;
  }
  return {"unsupported", "device-code"};
}

}  // namespace

report::Finding describe_halt(const Halt& halt, const FindingLog& log,
                              std::uint64_t instruction_budget) {
  report::Finding finding = classify(halt.reason);
  finding.facts = {{"detail", halt.what()},
                   {"budget", static_cast<std::int64_t>(instruction_budget)}};
  if (!halt.threads.empty()) log.witness(finding, "here", halt.threads[0]);
  if (halt.threads.size() > 1) log.add_other(finding, halt.threads[1]);
  log.add_launch(finding);
  return finding;
}

}  // namespace kata::sim
