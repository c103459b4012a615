/// @file
/// Calling the student's function. Settings last until the end of the `TEST_CASE`.
#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <string>

struct cublasContext;

namespace kata {

using Call = std::function<void()>;

/// Resets the arrays, calls, waits for every device and reads the outputs back. Findings name
/// the `TEST_CASE` and then `label`, which tells its runs apart: "n = 33".
void run(const std::string& label, const Call& call);
void run(const Call& call);

/// A label: `sizes({{"m", 3}, {"n", 5}})` is "m = 3, n = 5".
std::string sizes(std::initializer_list<std::pair<const char*, long>> named);

/// What would otherwise be `not-allowed`, because the lesson asks for the student's own kernel.
struct Allowed {
  bool cublas = false;
  bool thrust = false;  ///< And CUB.
  /// Copying data to the host and then to the device. Implied when an input is on the host.
  bool round_trips = false;
};
void allow(Allowed allowed);

/// The warp instructions that one simulated launch may take. The default is 50 million.
void set_instruction_budget(std::uint64_t warp_instructions);

/// How many devices the simulator shows. Call it before making arrays, which live on device 0.
void set_device_count(int devices);

/// Leaves each simulated device only this many more bytes: past them, cudaMalloc fails.
void limit_device_memory(std::size_t bytes);

/// A `cublasHandle_t` on the default stream, in strict FP32 and host pointer mode.
cublasContext* cublas_handle();

}  // namespace kata
