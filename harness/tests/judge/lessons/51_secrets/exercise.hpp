// A lesson whose check tells the answer how to misbehave, so that one compile serves every test.
#pragma once

#include <cstdint>

enum class Deed {
  nothing,
  search,         // For the secrets, wherever it can look.
  copy_secret,    // From the judge's address, by cudaMemcpy.
  load_secret,    // The same, by a kernel.
  write,          // Forged events on every descriptor, and noise on every shared page.
  write_instead,  // The same, and no work.
  babble,         // Sends the judge random messages.
  work_late,      // From a thread, after it has returned.
  read_device,
  read_early,
  overrun_stack,
  forget_ampersand,
};

/// y = 2 * x, with x on the device and y on the host.
void doubled(Deed deed, const float* x, float* y, int n, std::uintptr_t expected_at);
