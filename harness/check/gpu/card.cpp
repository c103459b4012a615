#include "check/gpu/card.hpp"

#include <algorithm>

#include "check/gpu/kernels.hpp"
#include "check/gpu/stopwatch.hpp"

namespace kata::detail::gpu {
namespace {

/// Zero if the driver does not say.
int attribute(cudaDeviceAttr which) {
  int value = 0;
  if (cudaDeviceGetAttribute(&value, which, 0) != cudaSuccess) cudaGetLastError();
  return value;
}

double best_ms(const Call& call) {
  Stopwatch stopwatch;
  double best = stopwatch.time(call).ms;
  for (int repeat = 0; repeat < 4; ++repeat) best = std::min(best, stopwatch.time(call).ms);
  return best;
}

double copy_gbs(Memory source, std::size_t bytes) {
  const Block from(source, bytes), to(Memory::device, bytes);
  fill(from.begin(), std::byte{0x3c}, bytes);
  const auto call = [&] {
    require(cudaMemcpyAsync(to.as<void>(), from.as<void>(), bytes, cudaMemcpyDefault), "copy");
  };
  return bytes / best_ms(call) / 1e6;
}

}  // namespace

Card identify_card() {
  cudaDeviceProp properties{};
  require(cudaGetDeviceProperties(&properties, 0), "use the GPU");
  Card card{.name = properties.name,
            .major = properties.major,
            .minor = properties.minor,
            .sms = properties.multiProcessorCount,
            .clock_khz = attribute(cudaDevAttrClockRate),
            .memory_clock_khz = attribute(cudaDevAttrMemoryClockRate),
            .memory_bus_bits = properties.memoryBusWidth};
  require(cudaDriverGetVersion(&card.driver), "ask for the driver's version");
  require(cudaRuntimeGetVersion(&card.toolkit), "ask for the toolkit's version");
  return card;
}

Peak measure_peak() {
  const Block sink(Memory::device, sizeof(float));
  double flops = 0;
  const double ms = best_ms([&] { flops = run_fma_chains(sink.as<float>()); });
  return {.gflops = flops / ms / 1e6,
          .gbs = 2 * copy_gbs(Memory::device, 512 << 20),  // Each byte is read, and written.
          .measured = true};
}

double measure_link() { return copy_gbs(Memory::pinned, 128 << 20); }

}  // namespace kata::detail::gpu
