#include "simulator/machine/inlining.hpp"

#include <algorithm>
#include <unordered_map>

namespace kata::sim {

std::vector<Inlining::Body> Inlining::find_bodies(const ptx::DebugInfo& debug_info,
                                                  const ptx::Function& function) {
  std::unordered_map<std::string_view, std::uint32_t> labels;
  for (const ptx::Scope& scope : function.scopes)
    labels.insert(scope.labels.begin(), scope.labels.end());
  std::vector<Body> bodies;
  for (const ptx::InlinedCall& call : debug_info.inlined_calls)
    if (labels.contains(call.first_label) && labels.contains(call.end_label))
      bodies.push_back({labels.at(call.first_label), labels.at(call.end_label), &call});
  std::ranges::reverse(bodies);
  return bodies;
}

std::vector<const ptx::InlinedCall*> Inlining::calls_around(const ptx::DebugInfo& debug_info,
                                                            const ptx::Function& function,
                                                            const ptx::Statement& statement) {
  const auto [known, added] = bodies_.try_emplace(&function);
  if (added) known->second = find_bodies(debug_info, function);
  const auto index = &statement - function.statements.data();
  std::vector<const ptx::InlinedCall*> calls;
  for (const Body& body : known->second)
    if (body.first <= index && index < body.end) calls.push_back(body.call);
  return calls;
}

}  // namespace kata::sim
