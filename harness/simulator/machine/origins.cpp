#include "simulator/machine/origins.hpp"

#include <limits>

namespace kata::sim {
namespace {

constexpr std::size_t capacity = std::numeric_limits<ByteState>::max() + 1;

}  // namespace

Origins::Origins() : origins_(unknown_computed + 1) {
  origins_[toolkit].kind = Origin::Kind::toolkit;
  origins_[unknown_computed].computed = true;
}

ByteState Origins::add(Origin::Kind kind, const Instruction& instruction, Site site,
                       const Region* region, std::uint64_t offset) {
  if (kind == Origin::Kind::variable && instruction.in_toolkit) return toolkit;
  std::uint64_t owner = region ? region->address : 0;
  // One instruction of the toolkit reads the local variables of all its callers.
  if (region && region->space == Space::local) owner = instruction.in_toolkit ? site : 0;
  const auto [entry, added] = ids_.try_emplace({0, kind, &instruction, owner}, unknown);
  if (added && origins_.size() < capacity) {
    entry->second = origins_.size();
    origins_.push_back({kind, false, site, region ? *region : Region{}, offset});
  }
  return entry->second;
}

ByteState Origins::computed(ByteState id, const Instruction& instruction, Site site) {
  if (origins_[id].computed || id == toolkit) return id;
  // A variable's first read is often a move with no line of its own; its first use says more.
  const bool is_variable = origins_[id].kind == Origin::Kind::variable;
  const auto [entry, added] = ids_.try_emplace(
      {id, origins_[id].kind, is_variable ? &instruction : nullptr, 0}, unknown_computed);
  if (added && origins_.size() < capacity) {
    entry->second = origins_.size();
    Origin& origin = origins_.emplace_back(origins_[id]);
    origin.computed = true;
    if (is_variable) origin.site = site;
  }
  return entry->second;
}

}  // namespace kata::sim
