// Times each step of lesson 6, the stagger among them, for few bodies and for many. It needs a GPU:
//
//   nvcc -O2 -arch=native -I lessons/06_nbody_tiles -o steps solutions/06_nbody_tiles/steps.cu
//   ./steps

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

#include "exercise.hpp"

// Every version uses the same names, so each gets a namespace.
namespace stub {
#include "baseline.cu"
}
namespace tiles {
#include "mistakes/one_thread_a_body.cu"
}
namespace parts {
#include "solution.cu"
}
namespace stagger {
#include "alternatives/staggered.cu"
}
namespace fast {
#include "fast.cu"
}

struct Version {
  const char* name;
  decltype(&gravity) function;
};

constexpr Version versions[] = {{"the stub", stub::untiled_gravity},
                                {"tiles", tiles::gravity},
                                {"and 4 threads a body", parts::gravity},
                                {"and the stagger", stagger::gravity},
                                {"fast.cu", fast::gravity}};
constexpr int sizes[] = {4096, 16'384, 131'072};
constexpr int most_bodies = sizes[std::size(sizes) - 1];
constexpr int samples = 9;

void require(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "%s\n", cudaGetErrorString(status));
  std::exit(1);
}

/// An event is a mark in the GPU's queue, which notes the time when the GPU reaches it.
float milliseconds(const Version& version, const float4* bodies, float4* accelerations, int n) {
  cudaEvent_t start, stop;
  require(cudaEventCreate(&start));
  require(cudaEventCreate(&stop));
  version.function(bodies, accelerations, n, 0.01f);  // Warms up, and keeps the GPU from idling.
  require(cudaEventRecord(start));
  version.function(bodies, accelerations, n, 0.01f);
  require(cudaGetLastError());
  require(cudaEventRecord(stop));
  require(cudaEventSynchronize(stop));
  float elapsed = 0;
  require(cudaEventElapsedTime(&elapsed, start, stop));
  require(cudaEventDestroy(start));
  require(cudaEventDestroy(stop));
  return elapsed;
}

int main() {
  std::mt19937 random(1);
  std::uniform_real_distribution<float> place(-1, 1);
  std::vector<float4> cloud(most_bodies);
  for (float4& body : cloud) body = {place(random), place(random), place(random), 1};

  const size_t bytes = most_bodies * sizeof(float4);
  float4 *bodies = nullptr, *accelerations = nullptr;
  require(cudaMalloc(&bodies, bytes));
  require(cudaMalloc(&accelerations, bytes));
  require(cudaMemcpy(bodies, cloud.data(), bytes, cudaMemcpyHostToDevice));

  std::printf("%-22s", "median ms, and range");
  for (const int n : sizes) std::printf("%11d bodies", n);
  for (const Version& version : versions) {
    std::printf("\n%-22s", version.name);
    for (const int n : sizes) {
      std::vector<float> times(samples);
      for (float& time : times) time = milliseconds(version, bodies, accelerations, n);
      std::sort(times.begin(), times.end());
      const float median = times[samples / 2];
      std::printf("%10.3f (%4.1f%%)", median, 100 * (times.back() - times.front()) / median);
    }
  }
  std::printf("\n");
  require(cudaFree(bodies));
  require(cudaFree(accelerations));
}
