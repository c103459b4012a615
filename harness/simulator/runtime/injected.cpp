#include "simulator/runtime/injected.hpp"

#include <string_view>
#include <utility>

#include "simulator/injection.hpp"

namespace kata::sim::runtime {
namespace {

struct Injection {
  int calls_left = 0;
  std::string failed;
};

}  // namespace

void run_or_inject(const char* name, Body body) {
  Injection& injection = global<Injection>();
  if (injection.calls_left == 0) return body();
  const std::string_view call = name;
  const bool allocates = call.starts_with("cudaMalloc");
  const bool can_fail =
      allocates || call.starts_with("cudaMemcpy") || call.find("gemm") != std::string_view::npos;
  if (!can_fail || --injection.calls_left > 0) return body();
  injection.failed = call;
  if (!allocates) body();
  throw Failure{allocates ? cudaErrorMemoryAllocation : cudaErrorUnknown};
}

}  // namespace kata::sim::runtime

namespace kata::sim {

void inject_failure(int nth) {
  const runtime::Call call("the check");
  runtime::global<runtime::Injection>() = {.calls_left = nth};
}

std::string end_injection() {
  const runtime::Call call("the check");
  return std::exchange(runtime::global<runtime::Injection>(), {}).failed;
}

}  // namespace kata::sim
