/// @file
/// One call of the program into the runtime: its lock, its place in the source and its failure.
#pragma once

#include <cuda_runtime_api.h>

#include <optional>
#include <vector>

#include "events/finding.hpp"

namespace kata::sim::runtime {

/// The process's one `T`. Never destroyed, because static destructors may still call CUDA.
template <typename T>
T& global() {
  static T& instance = *new T();
  return instance;
}

/// Holds the runtime's one lock, and names what the program is doing. Calls may nest.
class Call {
 public:
  explicit Call(const char* name);
  /// Stands for an earlier call, such as the one that a graph's node captured.
  Call(const char* name, const events::HostStack& where);
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call();

  [[nodiscard]] const char* name() const { return name_; }
  const events::HostStack& where();

  std::vector<events::SourceLine> frames;  ///< If a kernel makes it.
  bool is_rehearsal = false;               ///< It will be made again, so it reports nothing.

 private:
  const char* name_;
  std::optional<events::HostStack> where_;
  Call* outer_;
};

struct HostThread {
  int device = 0;
  cudaError_t last_error = cudaSuccess;
  cudaStreamCaptureMode capture_mode = cudaStreamCaptureModeGlobal;
  bool per_thread_default = false;  ///< In this call, the null stream is the thread's own.
  bool in_callback = false;
  Call* call = nullptr;
};

HostThread& this_thread();
inline Call& this_call() { return *this_thread().call; }

/// Thrown to make the call return an error.
struct Failure {
  cudaError_t code;
};

/// A borrowed callable. Unlike std::function it costs next to nothing to compile or to make.
class Body {
 public:
  template <typename Callable>
  Body(const Callable& callable)
      : callable_(&callable),
        invoke_([](const void* c) { (*static_cast<const Callable*>(c))(); }) {}

  void operator()() const { invoke_(callable_); }

 private:
  const void* callable_;
  void (*invoke_)(const void*);
};

/// Runs the body of an API function as a Call, and turns its Failure into the thread's last error.
cudaError_t api(const char* name, Body body);

[[noreturn]] void refuse_null_argument();

/// What a pointer argument points at; a null one is reported.
template <typename T>
T& required(T* pointer) {
  if (pointer == nullptr) refuse_null_argument();
  return *pointer;
}

}  // namespace kata::sim::runtime
