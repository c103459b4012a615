// Many small kernels in one program, so that one compile serves them all. Each has a faulty form
// and a correct twin:
//
//   // expect: KIND.VARIANT     (or `clean`, for a kernel that has no faulty form)
//   SCENARIO(name, blocks, threads) { ... `faulty` ...  // <- here
//
// `zeros` and `unset` are global arrays of `cells` ints; `t` is threadIdx.x.
#pragma once

#include <cassert>
#include <cstdio>
#include <map>
#include <string>

constexpr int cells = 4096;

struct Scenario {
  void (*kernel)(int*, int*, bool);
  int blocks, threads;
};

inline std::map<std::string, Scenario> scenarios;

#define SCENARIO(name, blocks, threads)                                                     \
  __device__ __forceinline__ void name(int* zeros, int* unset, bool faulty, int t);         \
  __global__ void name##_kernel(int* zeros, int* unset, bool faulty) {                      \
    name(zeros, unset, faulty, threadIdx.x);                                                \
  }                                                                                         \
  static const Scenario name##_entry = scenarios[#name] = {name##_kernel, blocks, threads}; \
  __device__ __forceinline__ void name(int* zeros, int* unset, bool faulty, int t)

inline int run_scenario(const std::string& name, const std::string& form) {
  const Scenario& scenario = scenarios.at(name);
  int *zeros = nullptr, *unset = nullptr;
  cudaMalloc(&zeros, cells * sizeof(int));
  cudaMalloc(&unset, cells * sizeof(int));
  cudaMemset(zeros, 0, cells * sizeof(int));
  scenario.kernel<<<scenario.blocks, scenario.threads>>>(zeros, unset, form == "faulty");
  return cudaDeviceSynchronize() != cudaSuccess;
}
