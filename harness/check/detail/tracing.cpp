#include "check/detail/tracing.hpp"

#include <cmath>
#include <optional>
#include <unordered_set>

#include "check/detail/backend.hpp"
#include "check/detail/selection.hpp"
#include "check/detail/session.hpp"
#include "check/detail/storage.hpp"
#include "check/detail/trial.hpp"
#include "events/schema.hpp"

namespace kata::detail {
namespace {

struct Tracing {
  bool is_enabled = false;
  std::string element;
  std::string run;  ///< The latest run's name, if it is traced.
  /// Runs of one name differ in their values, and the last is the one that fails.
  std::optional<std::string> answered_by;
} tracing;

const char* ptx_type(Element element) {
  constexpr const char* names[] = {"u8", "f32", "f64", "s32", "u32", "s8", "u8", "f16", "bf16"};
  static_assert(std::size(names) == static_cast<std::size_t>(Element::bfloat16) + 1);
  return names[static_cast<std::size_t>(element)];
}

sim::TracedArray traced_array(const Storage& array) {
  const Extents& extents = array.extents();
  const std::size_t rank = extents.rank() == 2 && array.shape().cols == 1 ? 1 : extents.rank();
  sim::TracedArray traced{array.name(), array.pointer(), ptx_type(array.element())};
  traced.is_input = array.is_input();
  std::uint64_t stride = rank == 1 ? array.stride() : 1;
  for (std::size_t axis = rank; axis-- > 0;) {
    traced.shape.insert(traced.shape.begin(), extents.side(axis));
    traced.strides.insert(traced.strides.begin(), stride);
    stride *= axis + 1 == extents.rank() ? array.stride() : extents.side(axis);
  }
  return traced;
}

std::optional<std::pair<int, int>> find_traced_element(const Storage& out) {
  if (!tracing.element.starts_with(out.name())) return std::nullopt;
  std::string subscript = tracing.element.substr(out.name().size());
  if (subscript.empty()) subscript = "[0]";
  for (int row = 0; row < out.shape().rows; ++row)
    for (int col = 0; col < out.shape().cols; ++col)
      if (out.extents().subscript(row, col) == subscript) return std::pair(row, col);
  return std::nullopt;
}

schema::Reads reads_of(const Storage& array, const Buffer::Places& places) {
  const sim::TracedArray traced = traced_array(array);
  schema::Reads reads{array.name(),
                      {traced.shape.begin(), traced.shape.end()},
                      {traced.strides.begin(), traced.strides.end()}};
  std::unordered_set<std::int64_t> seen;
  for (const auto& [row, col] : places)
    if (const auto index = std::int64_t{row} * array.stride() + col; seen.insert(index).second)
      reads.order.push_back(index);
  return reads;
}

}  // namespace

void enable_tracing(const std::string& element) { tracing = {true, element}; }

void begin_tracing(const std::string& label) {
  tracing.run.clear();
  if (!tracing.is_enabled || is_trial() || !is_selected(label)) return;
  const std::string name = session().test.name + ", " + label;
  if (name != tracing.answered_by.value_or(name)) return;
  tracing.run = name;
  std::vector<sim::TracedArray> arrays;
  for (const Storage* array : session().arrays) arrays.push_back(traced_array(*array));
  backend::begin_trace(arrays);
}

void end_tracing() {
  if (!tracing.run.empty() && backend::end_trace()) tracing.answered_by = tracing.run;
}

void announce_needs(const Storage& out, const Oracle& oracle) {
  const auto place = tracing.run.empty() ? std::nullopt : find_traced_element(out);
  if (!place) return;
  const std::vector<Storage*>& arrays = session().arrays;
  std::vector<Buffer::Places> reads(arrays.size());
  for (std::size_t i = 0; i < arrays.size(); ++i) arrays[i]->contents().reads = &reads[i];
  const Expected expected = oracle(place->first, place->second);
  schema::Needed needed;
  for (std::size_t i = 0; i < arrays.size(); ++i) {
    arrays[i]->contents().reads = nullptr;
    if (!reads[i].empty()) needed.arrays.push_back(reads_of(*arrays[i], reads[i]));
  }
  if (expected.rule == Expected::Rule::within_limit && std::isfinite(expected.value))
    needed.expected = expected.value;
  emit(needed);
}

}  // namespace kata::detail
