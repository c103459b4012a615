#include "check/gpu/stopwatch.hpp"

#include <vector>

#include "check/detail/speed.hpp"
#include "check/detail/steps.hpp"
#include "check/gpu/kernels.hpp"

namespace kata::detail::gpu {
namespace {

constexpr int wake_up_microseconds = 20'000;
/// Time for the host to queue a few launches. It runs out by itself, so that code which
/// synchronises is delayed and never deadlocked.
constexpr int head_start_microseconds = 150;
/// The host is slower to wake from a long wait, by up to this share of it.
constexpr double drowsiness = 0.005;

std::size_t l2_bytes() {
  int bytes = 0;
  require(cudaDeviceGetAttribute(&bytes, cudaDevAttrL2CacheSize, 0), "ask for the L2 size");
  return bytes;
}

}  // namespace

Stopwatch::Event::Event() { require(cudaEventCreate(&event_), "create an event"); }

Stopwatch::Event::~Event() { cudaEventDestroy(event_); }

// A failure here is the timed code's, and the wait that follows reports it.
void Stopwatch::Event::record() { cudaEventRecord(event_); }

double Stopwatch::Event::ms_since(const Event& earlier) const {
  float ms = 0;
  require(cudaEventSynchronize(event_), "wait for an event");
  require(cudaEventElapsedTime(&ms, earlier.event_, event_), "read an event's time");
  return ms;
}

Stopwatch::Stopwatch()
    : cache_filler_(Memory::device, l2_bytes()), clock_mhz_(Memory::device, sizeof(float)) {
  hold_device(wake_up_microseconds, clock_mhz_.as<float>());
  require(cudaGetLastError(), "launch the harness's own kernel");
  std::vector<double> lags(9);
  for (double& lag : lags) {
    record_around([] {});
    lag = all_idle_.ms_since(stop_);
  }
  usual_lag_ms_ = summarise(lags).median;
}

void Stopwatch::record_around(const Call& call) {
  fill(cache_filler_.begin(), std::byte{0}, cache_filler_.size());
  require(cudaDeviceSynchronize(), "flush the L2 cache");
  hold_device(head_start_microseconds, clock_mhz_.as<float>());
  start_.record();
  call();
  cudaSetDevice(0);
  stop_.record();
  wait_for_student();
  all_idle_.record();
}

Sample Stopwatch::time(const Call& call) {
  record_around(call);
  // `stop_` does not wait for non-blocking streams. If the device went idle later than it usually
  // does, one of them was still at work, and that time counts too.
  Sample sample{.ms = stop_.ms_since(start_)};
  const double lag_ms = all_idle_.ms_since(stop_);
  sample.other_stream = lag_ms > 2 * usual_lag_ms_ + drowsiness * sample.ms;
  if (sample.other_stream) sample.ms += lag_ms - usual_lag_ms_;

  float clock_mhz = 0;
  copy({reinterpret_cast<std::byte*>(&clock_mhz)}, clock_mhz_.begin(), sizeof clock_mhz);
  sample.clock_mhz = clock_mhz;
  return sample;
}

}  // namespace kata::detail::gpu
