/// @file
/// The calls that a -G build inlined. Its `.loc` lines, unlike an optimised build's, omit them.
#pragma once

#include <map>
#include <vector>

#include "simulator/ptx/debug_info.hpp"

namespace kata::sim {

class Inlining {
 public:
  /// The calls that the statement came through, innermost first.
  std::vector<const ptx::InlinedCall*> calls_around(const ptx::DebugInfo& debug_info,
                                                    const ptx::Function& function,
                                                    const ptx::Statement& statement);

 private:
  /// The statements from `first` up to `end` came through `call`.
  struct Body {
    std::uint32_t first = 0, end = 0;
    const ptx::InlinedCall* call = nullptr;
  };

  static std::vector<Body> find_bodies(const ptx::DebugInfo& debug_info,
                                       const ptx::Function& function);

  std::map<const ptx::Function*, std::vector<Body>> bodies_;
};

}  // namespace kata::sim
