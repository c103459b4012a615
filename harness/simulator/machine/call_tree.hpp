/// @file
/// Every chain of calls that a thread has made. Lanes in the same chain share a frame.
#pragma once

#include <cstdint>
#include <deque>
#include <tuple>
#include <utility>

#include "simulator/machine/code.hpp"
#include "simulator/machine/grid/workers.hpp"
#include "simulator/machine/instruction.hpp"

namespace kata::sim {

struct Frame {
  const Function* function = nullptr;
  Frame* caller = nullptr;
  std::uint32_t call_pc = 0, depth = 0;
  /// Where its registers and local memory start. The frames of diverged lanes may overlap, since
  /// each touches its own lanes only.
  std::uint32_t first_register = 0, first_local = 0;
  Site first_site = 0;
  /// The frames, up to this one, whose function was already running, and their local variables.
  std::uint32_t recursions = 0, recursive_bytes = 0;
};

/// A place in a thread's code.
struct Point {
  Frame* frame = nullptr;
  std::uint32_t pc = 0;

  bool operator==(const Point&) const = default;
  [[nodiscard]] Site site() const { return frame->first_site + pc; }
  [[nodiscard]] const Instruction& instruction() const { return frame->function->code[pc]; }
  /// The call that led here.
  [[nodiscard]] Point caller() const { return {frame->caller, frame->call_pc}; }
};

/// Whether lanes at `a` have yet to come to `b`.
bool is_behind(Point a, Point b);

class CallTree final : public CodeMap {
  using Key = std::tuple<const Frame*, std::uint32_t, const Function*>;

 public:
  using Cache = SharedMap<Key, Frame*>::Cache;

  /// Sites fit in this many bits.
  static constexpr int site_bits = 27;

  /// The frame of a kernel, if `call.frame` is null, or of a call. Null once sites run out.
  Frame* enter(Point call, const Function& function, Cache& cache);

  [[nodiscard]] SiteInfo info(Site site) const override;
  [[nodiscard]] std::vector<events::SourceLine> frames(Site site) const override;
  [[nodiscard]] bool comes_before(Site a, Site b) const override;

 private:
  [[nodiscard]] Point point_of(Site site) const;

  Frame* add(Point call, const Function& function);

  SharedMap<Key, Frame*> by_call_;
  mutable std::deque<Frame> frames_;
  Site next_site_ = 0;
};

}  // namespace kata::sim
