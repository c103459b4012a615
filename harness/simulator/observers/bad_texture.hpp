/// @file
/// Finds handles that name no live texture or surface, lookups of the wrong kind, and accesses
/// that miss a surface's texels.
#pragma once

#include "simulator/observers/finding_log.hpp"

namespace kata::sim {

class BadTextureDetector : public Observer {
 public:
  explicit BadTextureDetector(FindingLog& log) : log_(log) {}
  void on_texture_fault(const TextureFault& fault) override;

 private:
  FindingLog& log_;
};

}  // namespace kata::sim
