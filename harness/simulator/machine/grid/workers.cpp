#include "simulator/machine/grid/workers.hpp"

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <taskflow/taskflow.hpp>
#include <vector>

namespace kata::sim {
namespace {

struct Running {
  std::vector<std::atomic<bool>>* ended = nullptr;  ///< Null if tasks run one after another.
  std::size_t index = 0;
};

thread_local Running running;
/// Started by the first round that is worth it, and never ended: static destructors may launch.
tf::Executor* pool = nullptr;

int usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

}  // namespace

void run_tasks(std::size_t count, int threads, const std::function<void(std::size_t)>& task) {
  static const int cores = usable_cores();
  if (threads == 0) threads = cores;
  if (threads == 1 || count == 1) {
    for (std::size_t index = 0; index < count; ++index) task(index);
    return;
  }
  if (pool == nullptr) {
    pool = new tf::Executor(threads - 1);
    pthread_atfork(nullptr, nullptr, [] { pool = nullptr; });  // Its threads stay behind.
  }
  std::vector<std::atomic<bool>> ended(count);
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t index = 0; (index = next++) < count;) {
      running = {&ended, index};
      task(index);
      ended[index] = true;
      ended[index].notify_all();
    }
    running = {};
  };
  for (std::size_t helper = 0; helper < std::min(pool->num_workers(), count - 1); ++helper)
    pool->silent_async(work);
  work();
  pool->wait_for_all();
}

void wait_for_earlier_tasks() {
  for (std::size_t index = 0; running.ended != nullptr && index < running.index; ++index)
    (*running.ended)[index].wait(false);
}

int worker_threads() { return pool == nullptr ? 0 : static_cast<int>(pool->num_workers()); }

}  // namespace kata::sim
