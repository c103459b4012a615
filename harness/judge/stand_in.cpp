#include "judge/stand_in.hpp"

#include <utility>

namespace kata::judge {

StandIn::~StandIn() {
  {
    const std::lock_guard lock(mutex_);
    dismissed_ = true;
  }
  changed_.notify_one();
  thread_.join();
}

void StandIn::run(const std::function<void()>& job) {
  std::unique_lock lock(mutex_);
  job_ = &job;
  changed_.notify_one();
  changed_.wait(lock, [&] { return job_ == nullptr; });
  if (thrown_) std::rethrow_exception(std::exchange(thrown_, nullptr));
}

void StandIn::work() {
  std::unique_lock lock(mutex_);
  for (;;) {
    changed_.wait(lock, [&] { return job_ != nullptr || dismissed_; });
    if (dismissed_) return;
    try {
      (*job_)();
    } catch (...) {
      thrown_ = std::current_exception();
    }
    job_ = nullptr;
    changed_.notify_one();
  }
}

}  // namespace kata::judge
