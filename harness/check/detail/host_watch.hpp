/// @file
/// Ends an answer whose own host code loops, long before the time limit of the whole run would.
#pragma once

namespace kata::detail {

/// While it lives, it samples where the processor is. Once `seconds` have been spent in the
/// executable's own code, it raises SIGVTALRM. Time in the simulator or any other library is free,
/// so no kernel can set it off. With 0 seconds it does nothing.
class HostWatch {
 public:
  explicit HostWatch(int seconds);
  ~HostWatch();
  HostWatch(const HostWatch&) = delete;
  HostWatch& operator=(const HostWatch&) = delete;

 private:
  bool active_;
};

}  // namespace kata::detail
