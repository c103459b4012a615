/// @file
/// Spreads a round's tasks over the host's cores, in a way that no result can depend on.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <mutex>

namespace kata::sim {

/// Calls `task` with each number below `count`, starting them in order. With one thread they run on
/// the caller's; with zero, on every core that the process may use. Tasks must not throw.
void run_tasks(std::size_t count, int threads, const std::function<void(std::size_t)>& task);

/// Inside a task: waits until all the tasks before it have ended. From then on, it may add to what
/// the tasks share, as if they ran one after another.
void wait_for_earlier_tasks();

/// How many threads of this process are the simulator's.
int worker_threads();

/// A map that tasks share, whose entries are made as if they ran one after another.
template <class Key, class Value>
class SharedMap {
 public:
  /// One task's own copy of the entries that it has used.
  using Cache = std::map<Key, Value>;

  template <class Make>
  Value find_or_make(const Key& key, Cache& cache, Make make) {
    if (const auto known = cache.find(key); known != cache.end()) return known->second;
    std::unique_lock lock(mutex_);
    if (!entries_.contains(key)) {
      lock.unlock();
      wait_for_earlier_tasks();
      lock.lock();
      if (!entries_.contains(key)) entries_.emplace(key, make());
    }
    return cache[key] = entries_.at(key);
  }

 private:
  std::mutex mutex_;
  std::map<Key, Value> entries_;
};

}  // namespace kata::sim
