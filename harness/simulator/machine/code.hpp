/// @file
/// Decoded code as observers see it: instructions, and the sites at which they run.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "report/finding.hpp"
#include "simulator/ptx/opcode.hpp"

namespace kata::sim {

/// An instruction together with the chain of calls that led to it. Sites are small and dense.
using Site = std::uint32_t;

struct SiteInfo {
  const ptx::Opcode* opcode = nullptr;
  /// The first site of its basic block, whose sites are consecutive.
  Site basic_block = 0;
  /// A memory access's address is a base, which this number identifies within its function, plus
  /// a constant.
  std::uint32_t address_base = 0;
  std::int64_t address_offset = 0;
};

class CodeMap {
 public:
  virtual ~CodeMap() = default;
  [[nodiscard]] virtual SiteInfo info(Site site) const = 0;
  /// Through inlining and calls, innermost first.
  [[nodiscard]] virtual std::vector<report::SourceLine> frames(Site site) const = 0;
  /// Whether a thread that passes both sites once comes to `a` first.
  [[nodiscard]] virtual bool comes_before(Site a, Site b) const = 0;
};

/// Whether the file is a header of the CUDA toolkit or of the system.
bool is_toolkit_file(const std::string& path);

}  // namespace kata::sim
