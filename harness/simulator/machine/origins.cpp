#include "simulator/machine/origins.hpp"

namespace kata::sim {
namespace {

/// The same for every copy of an instruction that was inlined.
const void* identity_of(const Instruction& instruction) {
  if (instruction.whence.statement != nullptr) return instruction.whence.statement;
  return &instruction;
}

}  // namespace

Origins::Origins() {
  origins_[toolkit].kind = Origin::Kind::toolkit;
  origins_[unknown_computed].computed = true;
}

ByteState Origins::number(Origin origin, ByteState when_full) {
  if (count_ == origins_.size()) return when_full;
  origins_[count_] = std::move(origin);
  return count_++;
}

ByteState Origins::add(Cache& cache, Origin::Kind kind, const Instruction& instruction, Site site,
                       const Region* region, std::uint64_t offset) {
  if (kind == Origin::Kind::variable && instruction.in_toolkit) return toolkit;
  std::uint64_t owner = region ? region->address : 0;
  // One instruction of the toolkit reads the local variables of all its callers.
  if (region && region->space == Space::local) owner = instruction.in_toolkit ? site : 0;
  if (kind == Origin::Kind::product_in_flight) owner = offset;  // It tells groups apart.
  return ids_.find_or_make({0, kind, identity_of(instruction), owner}, cache, [&] {
    return number({kind, false, site, region ? *region : Region{}, offset}, unknown);
  });
}

ByteState Origins::computed(Cache& cache, ByteState id, const Instruction& instruction, Site site) {
  if (origins_[id].computed || id == toolkit) return id;
  // A variable's first read is often a move with no line of its own; its first use says more.
  const bool is_variable = origins_[id].kind == Origin::Kind::variable;
  const Key key{id, origins_[id].kind, is_variable ? identity_of(instruction) : nullptr, 0};
  return ids_.find_or_make(key, cache, [&] {
    Origin origin = origins_[id];
    origin.computed = true;
    if (is_variable) origin.site = site;
    return number(std::move(origin), unknown_computed);
  });
}

}  // namespace kata::sim
