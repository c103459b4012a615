#include <dlfcn.h>

#include <map>

#include "events/executable.hpp"
#include "judge/copies.hpp"
#include "judge/device.hpp"
#include "judge/runner.hpp"
#include "judge/window.hpp"
#include "runner/wire/mailbox.hpp"
#include "simulator/reload.hpp"
#include "simulator/runtime/allocations.hpp"
#include "simulator/runtime/binaries.hpp"
#include "simulator/runtime/devices.hpp"
#include "simulator/runtime/host.hpp"
#include "simulator/runtime/mistake.hpp"

namespace kata::judge::device {
namespace {

namespace runtime = sim::runtime;
using runtime::Fit;

/// In the answer's calls a host pointer is the runner's. In the check's own it is the judge's.
class RunnerHost : public runtime::Host {
 public:
  Fit fit(std::uint64_t address, std::size_t bytes) override {
    if (window::contains(address))
      return bytes <= window::room_at(address) ? Fit::fits : Fit::overruns;
    return is_serving() ? measure_in_runner({address, bytes}) : Host::fit(address, bytes);
  }

  std::byte* data_at(std::uint64_t address) override {
    return is_serving() && !window::contains(address) ? nullptr : Host::data_at(address);
  }

  void read(void* to, std::uint64_t from, std::size_t bytes) override {
    is_serving() ? read_runner(to, from, bytes) : Host::read(to, from, bytes);
  }

  void write(std::uint64_t to, const void* from, std::size_t bytes) override {
    is_serving() ? write_runner(to, from, bytes) : Host::write(to, from, bytes);
  }

  runtime::HostPages map(std::size_t bytes) override {
    std::byte* const data = window::allocate(bytes);
    return {address_of(data), data, window::file(),
            static_cast<off_t>(address_of(data) - wire::window_address)};
  }

  void unmap(const runtime::HostPages& pages, std::size_t) override { window::release(pages.data); }

  void protect(std::uint64_t address, std::size_t bytes, int allowed) override {
    window::protect(address, bytes, allowed);
  }

  std::byte* pin(std::uint64_t address, std::size_t bytes) override {
    if (std::byte* const data = data_at(address)) return data;
    Mirror& mirror = mirrors_[address] = {std::vector<char>(bytes), std::vector<char>(bytes)};
    return reinterpret_cast<std::byte*>(mirror.now.data());
  }

  void unpin(std::uint64_t address) override { mirrors_.erase(address); }

  void reconcile_pinned() override {
    if (!is_serving()) return;
    for (auto& [address, mirror] : mirrors_) {
      write_changes(address, mirror.before, mirror.now.data());
      read_runner(mirror.now.data(), address, mirror.now.size());
      mirror.before = mirror.now;
    }
  }

  bool has_other_threads() override {
    return is_serving() ? runner_threads() > 1 : Host::has_other_threads();
  }

 private:
  struct Mirror {
    std::vector<char> now, before;
  };

  std::map<std::uint64_t, Mirror> mirrors_;
};

}  // namespace

bool is_gpu() { return false; }

void start() { runtime::replace_host(runtime::global<RunnerHost>()); }

void* function(const char* name) { return dlsym(RTLD_DEFAULT, name); }

void lack(const std::string& function) {
  const runtime::Call call(function.c_str());
  runtime::Mistake("unsupported", "library-call").stop();
}

bool owns(std::uint64_t address) {
  const runtime::Call call("the check");
  return runtime::simulator().memory().is_device_address(address);
}

std::vector<std::size_t> parameter_sizes(const void* kernel) {
  runtime::Call call("the launch");
  call.is_rehearsal = true;
  try {
    const auto& sizes = runtime::kernel_of(kernel).info().parameter_sizes;
    return {sizes.begin(), sizes.end()};
  } catch (const runtime::Failure&) {
    return {};
  }
}

void* expose_managed(void** variable, std::size_t) { return *variable; }

runtime::AfterFault explain_fault(const runtime::HostFault& fault, const events::HostStack& where) {
  return runtime::explain_fault(fault, where);
}

void close_stepped_pages() { runtime::close_stepped_pages(); }

bool reuse_binary(void** binary) {
  const auto& known = *reinterpret_cast<runtime::Binary*>(binary);
  if (!known.managed.empty()) return false;  // Each runner allocates those for itself.
  for (sim::Module* module : known.modules)
    if (module != nullptr) sim::restore_variables(*module);
  return true;
}

void forget_runner() {
  const runtime::Call call("the check");
  runtime::release_allocations_if([](const sim::Region& region) {
    return region.allocated_at[0] < events::past_any_executable;
  });
}

void before_call() {}
void after_call(std::string_view) {}

}  // namespace kata::judge::device
