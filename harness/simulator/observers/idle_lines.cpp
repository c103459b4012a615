#include "simulator/observers/idle_lines.hpp"

#include <set>

#include "simulator/machine/program.hpp"

namespace kata::sim {

void add_idle_lines(KernelCounts& counts, const Function& kernel) {
  std::set<std::pair<std::string, int>> listed;
  for (const LineCounts& line : counts.lines) listed.emplace(line.line.file, line.line.line);
  std::set<std::uint32_t> positions;
  std::set<const Function*> seen{&kernel};
  for (std::vector<const Function*> pending{&kernel}; !pending.empty();) {
    const Function& function = *pending.back();
    pending.pop_back();
    for (const Instruction& instruction : function.code) {
      const Function* callee =
          instruction.role == Role::call ? instruction.as<Call>().callee : nullptr;
      if (callee != nullptr && seen.insert(callee).second) pending.push_back(callee);
      if (instruction.synthetic || !positions.insert(instruction.whence.position).second) continue;
      const events::SourceLine place = own_line(function.program->frames(instruction));
      if (place.line > 0 && listed.emplace(place.file, place.line).second)
        counts.lines.push_back({.line = place});
    }
  }
}

}  // namespace kata::sim
