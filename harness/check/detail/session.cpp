#include "check/detail/session.hpp"

#include <utility>

#include "events/channel.hpp"

namespace kata::detail {

bool PartState::clean() const { return events::error_count() == errors_before + verdict_errors; }

Session& session() {
  static Session the_session;
  return the_session;
}

void report_verdict(const events::Finding& finding) {
  PartState& part = session().part;
  events::emit(finding);
  ++part.verdict_errors;
  (finding.kind == "over-budget" ? part.over_budget : part.wrong) = true;
}

bool report_wrong_output(events::Finding finding) {
  if (std::exchange(session().test.wrong, true)) return false;
  if (session().test.run.optimised) finding.facts.emplace_back("build", "optimised");
  report_verdict(finding);
  return true;
}

void stop_unless_measuring() {
  if (!session().keep_going || session().test.stage != "budget") stop();
}

void fail(const events::Finding& finding) {
  if (session().test.wrong) stop();  // Later findings take a right output for granted.
  if (finding.kind == "wrong-result" || finding.kind == "not-allowed") {
    report_verdict(finding);
  } else {
    events::emit(finding);
    session().part.wrong = true;
  }
  stop();
}

void stop() {
  session().part.stopped = true;
  throw Stop{};
}

}  // namespace kata::detail
