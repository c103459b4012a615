#include "simulator/model/merging.hpp"

#include <algorithm>
#include <map>
#include <string_view>
#include <unordered_set>

#include "simulator/model/alignment.hpp"

namespace kata::sim {
namespace {

using ptx::Operand;
using ptx::Statement;
using Names = std::unordered_set<std::string_view>;

constexpr std::uint32_t most_elements = 4;

/// Accesses can merge if they agree in all of this.
struct StretchKey {
  bool is_store = false;
  std::string_view base, guard;
  bool guard_negated = false;
  std::uint32_t element_bytes = 0;

  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 takes the implied "< 0" for a pointer.
  auto operator<=>(const StretchKey&) const = default;
};

/// Such accesses, with nothing between them that keeps them apart.
struct Stretch {
  std::uint32_t alignment = 1;                        ///< Of the base.
  std::map<std::int64_t, const Statement*> elements;  ///< By offset: the first to touch it.
};

const Operand& address_of(const Statement& access) {
  return access.operands[access.opcode->base() == "st" ? 0 : 1];
}

std::int64_t offset_of(const Statement& access) {
  return static_cast<std::int64_t>(address_of(access).value);
}

/// ptxas leaves volatile and ordered accesses alone, and those of single bytes.
bool can_merge(const Statement& statement, std::string_view space) {
  const ptx::Opcode& opcode = *statement.opcode;
  const auto is_plain = [&](const std::string& modifier) {
    return modifier == space || modifier == "v2" || modifier == "v4";
  };
  return opcode.is_any({"ld", "st"}) && opcode.has(space) && statement.operands.size() == 2 &&
         std::ranges::all_of(opcode.modifiers(), is_plain) && opcode.types().size() == 1 &&
         opcode.types()[0].bytes() > 1;
}

/// Exact division and square roots end a stretch too, since they branch to a slow path.
bool ends_every_run(const ptx::Opcode& opcode, std::string_view space) {
  if (opcode.is_any({"ld", "st", "atom", "red"}))
    return space == "shared" && !opcode.has("global") && !opcode.has("param") &&
           !opcode.has("local") && !opcode.has("const");
  if (opcode.is_any({"div", "rcp", "sqrt"})) return opcode.has("rn");
  return opcode.is_any(
      {"bra", "brx", "call", "ret", "exit", "bar", "barrier", "membar", "fence", "cp"});
}

Names names_read(const ptx::Function& function) {
  Names names;
  for (const Statement& statement : function.statements) {
    const std::size_t first_source = written_registers(statement).empty() ? 0 : 1;
    for (std::size_t i = first_source; i < statement.operands.size(); ++i) {
      names.insert(statement.operands[i].name);
      for (const Operand& item : statement.operands[i].items) names.insert(item.name);
    }
  }
  return names;
}

class Planner {
 public:
  Planner(const ptx::Function& function, std::uint32_t array_alignment, std::string_view space)
      : space_(space), alignments_(function, array_alignment), read_(names_read(function)) {}

  void visit(const Statement& statement) {
    if (can_merge(statement, space_))
      add(statement);
    else if (ends_every_run(*statement.opcode, space_))
      end_runs();
    for (const std::string_view name : written_registers(statement))
      end_runs([&](const StretchKey& key) { return key.base == name || key.guard == name; });
  }

  void end_runs() {
    end_runs([](const StretchKey&) { return true; });
  }

  MergePlan take_plan() { return std::move(plan_); }

 private:
  void add(const Statement& access) {
    const StretchKey key{access.opcode->base() == "st", address_of(access).name, access.guard.name,
                         access.guard.negated, std::uint32_t(access.opcode->types()[0].bytes())};
    // Any two addresses may be the same, so only loads can pass one another.
    end_runs(
        [&](const StretchKey& other) { return other != key && (other.is_store || key.is_store); });

    const Operand& data = access.operands[key.is_store ? 1 : 0];
    const std::uint32_t count = std::max<std::size_t>(data.items.size(), 1);
    const std::uint32_t size = count * key.element_bytes;
    if (alignment_of(offset_of(access)) < size) return;  // Then the base is not aligned.

    Stretch& stretch = stretches_[key];
    stretch.alignment = std::max({stretch.alignment, alignments_.of(key.base), size});
    plan_[&access] = {};
    for (std::uint32_t i = 0; i < count; ++i)
      if (key.is_store || data.items.empty() || read_.contains(data.items[i].name))
        stretch.elements.emplace(offset_of(access) + i * key.element_bytes, &access);
  }

  template <class Predicate>
  void end_runs(Predicate ends) {
    for (auto stretch = stretches_.begin(); stretch != stretches_.end();) {
      if (!ends(stretch->first)) {
        ++stretch;
        continue;
      }
      cut_into_pieces(stretch->first, stretch->second);
      stretch = stretches_.erase(stretch);
    }
  }

  /// Takes the widest pieces first. A load of four words may have one that nothing needs.
  void cut_into_pieces(const StretchKey& key, Stretch& stretch) {
    const std::int64_t element = key.element_bytes;
    const std::int64_t widest = std::min<std::int64_t>(stretch.alignment, most_elements * element);
    for (std::int64_t width = widest; width >= element; width /= 2) {
      const bool may_overread = !key.is_store && width == widest_access && element == 4;
      for (auto first = stretch.elements.begin(); first != stretch.elements.end();) {
        const std::int64_t start = first->first & -width;
        const auto last = stretch.elements.lower_bound(start + width);
        if (std::distance(first, last) + may_overread >= width / element) {
          plan_[first->second].push_back({start - offset_of(*first->second), std::uint32_t(width)});
          stretch.elements.erase(first, last);
        }
        first = last;
      }
    }
  }

  std::string_view space_;
  Alignments alignments_;
  Names read_;
  std::map<StretchKey, Stretch> stretches_;
  MergePlan plan_;
};

}  // namespace

MergePlan plan_merging(const ptx::Function& function, std::uint32_t array_alignment,
                       std::string_view space) {
  std::unordered_set<std::size_t> labelled;
  for (const ptx::Scope& scope : function.scopes)
    for (const auto& [label, statement] : scope.labels) labelled.insert(statement);

  Planner planner(function, array_alignment, space);
  for (std::size_t i = 0; i < function.statements.size(); ++i) {
    if (labelled.contains(i)) planner.end_runs();
    planner.visit(function.statements[i]);
  }
  planner.end_runs();
  return planner.take_plan();
}

std::vector<Piece> MergePlans::pieces_of(const ptx::Function* function, const Statement* statement,
                                         std::uint32_t size, std::uint32_t array_alignment) {
  if (statement != nullptr) {
    const auto [plan, is_new] = plans_.try_emplace({function, array_alignment});
    if (is_new) plan->second = plan_merging(*function, array_alignment, space_);
    const auto planned = plan->second.find(statement);
    if (planned != plan->second.end()) return planned->second;
  }
  return {{.offset = 0, .size = size}};
}

}  // namespace kata::sim
