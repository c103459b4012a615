/// @file
/// Makes a launch a rehearsal.
#pragma once

#include <map>
#include <vector>

#include "simulator/machine/observer.hpp"

namespace kata::sim {

/// Saves each page of global memory before the launch first writes it, and puts it back at the end.
class Undo : public Observer {
 public:
  [[nodiscard]] Interest interest() const override { return {.global_accesses = true}; }
  void on_access(const Access& access) override;
  void end_launch() override;

 private:
  struct Page {
    std::vector<std::byte> data;
    std::vector<ByteState> states;  ///< Empty if they are all defined.
  };
  struct Saved {
    std::uint64_t version = 0;
    std::map<std::uint64_t, Page> pages;  ///< By their first offset.
  };

  std::map<Region*, Saved> saved_;
};

}  // namespace kata::sim
