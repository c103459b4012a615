#include "simulator/runtime/call.hpp"

#include <mutex>

#include "simulator/runtime/injected.hpp"
#include "simulator/runtime/mistake.hpp"

namespace kata::sim::runtime {

Call::Call(const char* name) : name_(name), outer_(this_thread().call) {
  global<std::recursive_mutex>().lock();
  this_thread().call = this;
}

Call::Call(const char* name, const events::HostStack& where) : Call(name) { where_ = where; }

Call::~Call() {
  this_thread().call = outer_;
  global<std::recursive_mutex>().unlock();
}

const events::HostStack& Call::where() {
  if (!where_) where_ = events::capture_host_stack();
  return *where_;
}

HostThread& this_thread() {
  thread_local HostThread thread;
  return thread;
}

cudaError_t api(const char* name, Body body) {
  const Call call(name);
  try {
    if (this_thread().in_callback) misuse("call-in-callback").refuse(cudaErrorNotPermitted);
    run_or_inject(name, body);
    return cudaSuccess;
  } catch (const Failure& failure) {
    if (failure.code != cudaErrorNotReady) this_thread().last_error = failure.code;
    return failure.code;
  }
}

void refuse_null_argument() { misuse("null-argument").refuse(cudaErrorInvalidValue); }

}  // namespace kata::sim::runtime
