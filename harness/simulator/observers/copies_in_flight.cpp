#include "simulator/observers/copies_in_flight.hpp"

namespace kata::sim {

void CopiesInFlight::follow(const Step& step, const SiteInfo& info) {
  const auto found = newest_.find({step.block, step.warp});
  if (found == newest_.end() || (step.lanes & lane_bit(found->second.lane)) == 0) return;
  Copy& copy = found->second;
  if (info.opcode->has("commit_group")) ++copy.commits_since;
  const bool is_waited_for =
      info.opcode->has("wait_all") ||
      (info.opcode->has("wait_group") && copy.commits_since > info.statement->operands[0].value);
  if (is_waited_for) newest_.erase(found);
}

}  // namespace kata::sim
