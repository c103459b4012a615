/// @file
/// A thread of the judge's that makes the CUDA calls of one of the runner's, since a thread has its
/// own device, last error and default stream. Only one of them works at a time.
#pragma once

#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>

namespace kata::judge {

class StandIn {
 public:
  StandIn() : thread_([this] { work(); }) {}
  StandIn(const StandIn&) = delete;
  StandIn& operator=(const StandIn&) = delete;
  ~StandIn();

  /// Waits for the job, and throws what it throws.
  void run(const std::function<void()>& job);

 private:
  void work();

  std::mutex mutex_;
  std::condition_variable changed_;
  const std::function<void()>* job_ = nullptr;
  std::exception_ptr thrown_;
  bool dismissed_ = false;
  std::thread thread_;
};

}  // namespace kata::judge
