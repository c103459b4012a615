// Many small kernels in one program, so that one compile serves them all. Each has a faulty form
// and a correct twin:
//
//   // expect: KIND.VARIANT     (or `clean`, for a kernel that has no faulty form)
//   SCENARIO(name, blocks, threads) { ... `faulty` ...  // <- here
//
// `zeros` and `unset` are global arrays of `cells` ints; `t` is threadIdx.x.
// HOST_SCENARIO(name) is the same for host code, which launches its own kernels.
#pragma once

#include <cassert>
#include <cstdio>
#include <map>
#include <string>

constexpr int cells = 4096;

using Scenario = void (*)(int* zeros, int* unset, bool faulty);

inline std::map<std::string, Scenario> scenarios;

#define HOST_SCENARIO(name)                                     \
  void name(int* zeros, int* unset, bool faulty);               \
  static const Scenario name##_entry = scenarios[#name] = name; \
  void name(int* zeros, int* unset, bool faulty)

#define SCENARIO(name, blocks, threads)                                             \
  __device__ __forceinline__ void name(int* zeros, int* unset, bool faulty, int t); \
  __global__ void name##_kernel(int* zeros, int* unset, bool faulty) {              \
    name(zeros, unset, faulty, threadIdx.x);                                        \
  }                                                                                 \
  HOST_SCENARIO(name) { name##_kernel<<<blocks, threads>>>(zeros, unset, faulty); } \
  __device__ __forceinline__ void name(int* zeros, int* unset, bool faulty, int t)

inline int run_scenario(const std::string& name, const std::string& form) {
  int *zeros = nullptr, *unset = nullptr;
  cudaMalloc(&zeros, cells * sizeof(int));
  cudaMalloc(&unset, cells * sizeof(int));
  cudaMemset(zeros, 0, cells * sizeof(int));
  cudaDeviceSynchronize();
  scenarios.at(name)(zeros, unset, form == "faulty");
  return cudaDeviceSynchronize() != cudaSuccess;
}
