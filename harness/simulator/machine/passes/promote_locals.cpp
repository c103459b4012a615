// Moves local words into registers. A word that may be read while it is unset stays in memory,
// where the finding can name its variable.

#include <algorithm>
#include <map>
#include <set>

#include "simulator/machine/instructions/families.hpp"
#include "simulator/machine/passes/flow_graph.hpp"
#include "simulator/machine/passes/passes.hpp"
#include "simulator/machine/program.hpp"

namespace kata::sim {
namespace {

/// An area, and an offset in it.
using CellPlace = std::pair<std::uint32_t, std::uint64_t>;

struct LocalCell {
  std::uint32_t bytes = 0;
  bool stays = false;
  Slot slot;
};

using Cells = std::map<CellPlace, LocalCell>;

bool is_local_access(const Instruction& instruction) {
  return instruction.role == Role::local_load || instruction.role == Role::local_store;
}

const std::vector<Slot>& values_of(const Instruction& access) {
  return access.role == Role::local_load ? access.results : access.sources;
}

CellPlace place_of(const Instruction& access, std::size_t element) {
  const auto& place = access.as<LocalPlace>();
  return {place.area.id, place.start + place.offset + element * access.memory.element.bytes};
}

/// Calls `visit(cell)` for those that overlap the bytes.
template <class Visit>
void for_cells(Cells& cells, std::uint32_t area, std::uint64_t start, std::uint64_t bytes,
               Visit visit) {
  for (auto cell = cells.lower_bound({area, start - std::min<std::uint64_t>(start, 7)});
       cell != cells.end() && cell->first < CellPlace{area, start + bytes}; ++cell)
    if (cell->first.second + cell->second.bytes > start) visit(cell->second);
}

Cells find_cells(const Body& body) {
  Cells cells;
  for (const Instruction& access : body.code) {
    if (!is_local_access(access)) continue;
    const ValueType element = access.memory.element;
    for (std::size_t i = 0; i < values_of(access).size(); ++i) {
      LocalCell& cell =
          cells.try_emplace(place_of(access, i), LocalCell{element.bytes}).first->second;
      cell.stays |= cell.bytes != element.bytes;
      cell.bytes = std::max<std::uint32_t>(cell.bytes, element.bytes);
    }
  }
  for (auto& [place, cell] : cells)
    for_cells(cells, place.first, place.second, cell.bytes, [&own = cell](LocalCell& other) {
      if (&other != &own) own.stays = other.stays = true;
    });
  return cells;
}

/// Returns the areas that something other than a fixed access may reach.
std::set<std::uint32_t> keep_reachable(Cells& cells, const Body& body, const Signature& own,
                                       const Program& program) {
  std::set<std::uint32_t> reached;
  const auto keep = [&](std::uint32_t area, std::uint64_t start, std::uint64_t bytes) {
    reached.insert(area);
    for_cells(cells, area, start, bytes, [](LocalCell& cell) { cell.stays = true; });
  };
  const auto keep_passed = [&](const Signature& signature) {
    for (const std::vector<Parameter>* list : {&signature.arguments, &signature.returns})
      for (const Parameter& area : *list)
        if (area) keep(area->id, 0, area->bytes);
  };
  keep_passed(own);
  for (const Instruction& instruction : body.code) {
    if (instruction.role == Role::call) keep_passed(instruction.as<Call>().signature);
    if (instruction.role != Role::local_address) continue;
    const auto& place = instruction.as<LocalPlace>();
    if (const ptx::LocalVariable* variable = program.local_variable(place.variable))
      keep(place.area.id, place.start, variable->size);
    else
      keep(place.area.id, 0, place.area.bytes);
  }
  return reached;
}

/// Runs the liveness analysis on an outline of the code, in which each cell is a register.
void keep_unset(Cells& cells, const Body& body) {
  Body outline;
  std::vector<LocalCell*> by_register;
  for (auto& [place, cell] : cells) {
    cell.slot = outline.new_register();
    by_register.push_back(&cell);
  }
  // An area is forgotten wherever its function begins. A way from there to a read that passes no
  // store also exists from the very start, since each inlined function has areas of its own.
  for (const Instruction& instruction : body.code) {
    Instruction& sketch = outline.code.emplace_back(
        Instruction{.flow = instruction.flow, .targets = instruction.targets});
    if (instruction.guard) sketch.guard = Guard{{0, 1}};
    for (std::size_t i = 0; is_local_access(instruction) && i < values_of(instruction).size(); ++i)
      (instruction.role == Role::local_load ? sketch.sources : sketch.results)
          .push_back(cells.at(place_of(instruction, i)).slot);
  }
  const auto live = find_live_registers(outline, FlowGraph(outline.code));
  for (const std::uint32_t index : live[0]) by_register[index]->stays = true;
}

void append_element(const Instruction& access, std::size_t element, const LocalCell& cell,
                    std::vector<Instruction>& out) {
  const Slot value = values_of(access)[element];
  const ValueType type = access.memory.element;
  Instruction single = access;
  if (cell.stays) {
    (access.role == Role::local_load ? single.results : single.sources) = {value};
    single.as<LocalPlace>().offset += std::int64_t(element * type.bytes);
  } else if (access.role == Role::local_store) {
    single.become(make_move(cell.slot, value, type.bytes == 8));
  } else {
    const ptx::Type cut{"", type.is_signed ? ptx::Type::Kind::signed_int : ptx::Type::Kind::bits,
                        8 * type.bytes};
    single.become(make_move(value, cell.slot, cut, type.is_wide ? 64 : 32));
  }
  out.push_back(std::move(single));
}

}  // namespace

bool promote_locals(Body& body, const Function& function) {
  Cells cells = find_cells(body);
  std::set<std::uint32_t> used = keep_reachable(cells, body, function.signature, *function.program);
  const auto moves = [](const auto& entry) { return !entry.second.stays; };
  if (std::ranges::any_of(cells, moves)) keep_unset(cells, body);
  for (auto& [place, cell] : cells) {
    if (cell.stays)
      used.insert(place.first);
    else
      cell.slot = body.new_register();
  }
  rewrite(body.code, [&](std::uint32_t, Instruction& instruction, std::vector<Instruction>& out) {
    if (instruction.role == Role::forget_locals && !used.contains(instruction.as<LocalArea>().id))
      return;
    if (!is_local_access(instruction)) return out.push_back(std::move(instruction));
    for (std::size_t i = 0; i < values_of(instruction).size(); ++i)
      append_element(instruction, i, cells.at(place_of(instruction, i)), out);
  });
  return std::ranges::any_of(cells, moves);
}

}  // namespace kata::sim
