#include "simulator/observers/kernel_event.hpp"

#include <nlohmann/json.hpp>

#include "events/channel.hpp"
#include "simulator/machine/lanes.hpp"
#include "simulator/model/estimate_event.hpp"

namespace kata::sim {
namespace {

using nlohmann::json;

json nonzero_counts(const Counts& counts) {
  json fields = json::object();
  for (const auto& [name, member] : count_fields())
    if (counts.*member != 0) fields[name] = counts.*member;
  return fields;
}

json describe(const RequestSample& sample) {
  json offsets(warp_size, nullptr);
  for (const int lane : Lanes(sample.lanes)) offsets[lane] = sample.offsets[lane];
  return {{"space", sample.shared ? "shared" : "global"},
          {"access", sample.store ? "store" : "load"},
          {"array", sample.array},
          {"block", sample.block},
          {"warp", sample.warp},
          {"size", sample.size},
          {"merged", sample.merged},
          {"cost", sample.cost},
          {"ideal", sample.ideal},
          {"group_lanes", sample.group_lanes},
          {"offsets", offsets}};
}

json describe(const LineCounts& line) {
  json fields = nonzero_counts(line.counts);
  fields["file"] = line.line.file;
  fields["line"] = line.line.line;
  for (const RequestSample& sample : line.samples) fields["samples"].push_back(describe(sample));
  return fields;
}

json describe(const ArrayCounts& array) {
  json fields = nonzero_counts(array.counts);
  fields["name"] = array.name;
  return fields;
}

}  // namespace

void emit_kernel_event(const KernelCounts& kernel) {
  json fields{{"name", kernel.name},           {"grid", kernel.grid},
              {"block", kernel.block},         {"shared_bytes", kernel.shared_bytes},
              {"registers", kernel.registers}, {"cards", describe_estimates(kernel)},
              {"lines", json::array()},        {"arrays", json::array()}};
  for (const auto& [name, member] : count_fields()) fields[name] = kernel.total.*member;
  for (const LineCounts& line : kernel.lines) fields["lines"].push_back(describe(line));
  for (const ArrayCounts& array : kernel.arrays) fields["arrays"].push_back(describe(array));
  events::emit("kernel", std::move(fields));
}

}  // namespace kata::sim
