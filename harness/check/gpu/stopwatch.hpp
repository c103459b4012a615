/// @file
/// Times one call by device events, from a cold L2 cache.
#pragma once

#include "check/detail/block.hpp"
#include "check/run.hpp"

namespace kata::detail::gpu {

struct Sample {
  double ms = 0;
  double clock_mhz = 0;
  bool other_stream = false;
};

class Stopwatch {
 public:
  /// Also wakes the card from its idle clocks.
  Stopwatch();

  Sample time(const Call& call);

 private:
  class Event {
   public:
    Event();
    Event(const Event&) = delete;
    Event& operator=(const Event&) = delete;
    ~Event();

    void record();
    double ms_since(const Event& earlier) const;

   private:
    cudaEvent_t event_ = nullptr;
  };

  void record_around(const Call& call);

  Block cache_filler_, clock_mhz_;
  Event start_, stop_, all_idle_;
  double usual_lag_ms_ = 0;  ///< From `stop_` to `all_idle_`, when no other stream has work.
};

}  // namespace kata::detail::gpu
