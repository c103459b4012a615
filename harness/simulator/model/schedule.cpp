#include "simulator/model/schedule.hpp"

#include <utility>

#include "simulator/model/dataflow.hpp"

namespace kata::sim {
namespace {

Scheduled::Kind scheduled_kind(const ptx::Opcode& opcode) {
  using enum Scheduled::Kind;
  if (opcode.has("commit_group")) return commit;
  if (opcode.has("wait_group") || opcode.has("wait_all")) return wait;
  if (opcode.has("mma_async")) return product;
  if (opcode.base() == "cp") return copy;
  if (opcode.is_any({"membar", "fence"}))
    return opcode.has("gl") || opcode.has("gpu") || opcode.has("sys") ? fence : plain;
  if (opcode.is_any({"bar", "barrier"})) return opcode.has("warp") ? plain : jump;
  if (opcode.is_any({"bra", "brx", "call", "ret", "exit"})) return jump;
  if (opcode.is_any({"shfl", "vote", "redux", "match"})) return exchange;
  if (opcode.has("param") || opcode.has("const")) return plain;
  if (opcode.is_any({"ld", "ldu", "ldmatrix", "tex"}) || opcode.has("load")) return load;
  return opcode.is_any({"st", "stmatrix", "atom", "red"}) || opcode.has("store") ? store : plain;
}

std::uint8_t result_words(const ptx::Opcode& opcode) {
  if (opcode.types().empty() || opcode.base() == "setp") return 0;
  const int bits = opcode.types().front().bits;
  return bits == 64 || opcode.has("wide") ? 2 : bits > 1;
}

}  // namespace

Scheduled schedule_alone(const ptx::Opcode& opcode) {
  const bool is_shared = opcode.has("shared") || opcode.has("shared::cta");
  return {.kind = scheduled_kind(opcode),
          .cost = instruction_cost(opcode),
          .space = std::uint8_t(is_shared ? 1 : 2 * opcode.has("local")),
          .passes_stores = opcode.has("nc") || opcode.base() == "tex",
          .result_words = result_words(opcode),
          .of_products = opcode.base() == "wgmma"};
}

Schedule plan_schedule(const ptx::Function& function) {
  Dataflow flow(function);
  select_instructions(flow);
  plan_accesses(flow);
  plan_branches(flow);
  return {std::move(flow.code), std::uint32_t(flow.uses.size())};
}

}  // namespace kata::sim
