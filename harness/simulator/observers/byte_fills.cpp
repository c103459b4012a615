#include "simulator/observers/byte_fills.hpp"

namespace kata::sim {

void ByteFills::add_launch(const Footprint& footprint) {
  if (fills_.empty()) return;
  for (const Footprint::Print& print : footprint.prints()) {
    const auto found = fills_.find(print.region);
    if (found == fills_.end() || print.kind == AccessKind::store) continue;
    const auto& [operation, version, value] = found->second;
    const ptx::Opcode& opcode = *code_.info(print.site).opcode;
    if (version != print.version || !opcode.is_any({"ld", "atom", "red"}) || opcode.has("v4") ||
        opcode.types().back().bits < 32)
      continue;
    if (events::Finding* finding = log_.add("api-misuse", "fill-read-as-words", print.site)) {
      finding->severity = events::Severity::warning;
      finding->locations = {{.role = "call", .host = operation->where},
                            log_.locate("access", print.site)};
      finding->facts = {{"call", operation->name},
                        {"value", std::int64_t{static_cast<std::int8_t>(value)}},
                        {"word", std::int64_t{static_cast<std::int32_t>(value * 0x01010101U)}}};
    }
    fills_.erase(found);
  }
}

}  // namespace kata::sim
