/// @file
/// Keeps the pointers and the handles of one call from leading NVIDIA's libraries into the judge's
/// memory. On the simulator, which checks them itself and words the finding, all pass unchanged.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>
#include <span>
#include <typeinfo>
#include <vector>

#include "judge/api.hpp"
#include "judge/copies.hpp"

namespace kata::judge {

/// Lets the answer use one of the check's handles, but not destroy it. `type` is as typeid names
/// it, or empty if that is not known.
void lend_handle(std::uint64_t handle, const char* type);

/// Ends the run without a verdict: the call cannot be made from another process in this form.
[[noreturn]] void refuse_use_of(const Function& function);

class Guard {
 public:
  /// Thrown to make the call fail, as the library would have.
  struct Refusal {
    int status;
  };

  Guard(const Function& function, Copies& copies) : function_(function), copies_(copies) {}

  void check_handle(std::uint64_t handle, const char* type) const;
  template <class Object>
  void check_handle(Object* handle) const {
    check_handle(address_of(handle), typeid(Object*).name());
  }
  void check(const cudaLaunchAttribute& attribute) const;
  void require_device(const void* pointer) const;

  /// What to pass for a Role::address, and for Role::data.
  static std::uint64_t address(std::uint64_t given);
  std::uint64_t data(const Parameter& parameter, std::uint64_t given,
                     const std::vector<Slot>& arguments);

  void expect_handles(std::span<const std::uint64_t> room, const char* type);
  /// After a call that succeeded: notes the handles that it made or destroyed, and delivers what it
  /// copied to the host.
  void accept(const std::vector<Slot>& arguments) const;

 private:
  struct Expected {
    std::span<const std::uint64_t> handles;
    const char* type;
  };
  struct Delivery {
    std::uint64_t to;
    const std::byte* from;
    HostExtent extent;
  };

  [[nodiscard]] bool destroys() const;
  void require_no_capture(const std::vector<Slot>& arguments) const;

  const Function& function_;
  Copies& copies_;
  std::vector<Expected> expected_;
  std::vector<Delivery> deliveries_;
  std::size_t staged_bytes_ = 0;
};

}  // namespace kata::judge
