// The frame of a program of problems. It prints `name,cold,warm`, in microseconds, for each problem
// that its arguments name, or for all.
#pragma once

#include <cstring>
#include <initializer_list>

#include "../timing.cuh"

struct Problem {
  const char* name;
  void (*run)();
};

/// `prepare` comes before each sample, and is not timed.
template <class Work, class Prepare = void (*)()>
void timed(
    Work work, Prepare prepare = [] {}) {
#ifndef ONCE
  work();  // The first launch loads the kernel.
#endif
  std::printf(",%.2f", microseconds(Cache::cold, work, prepare));
  std::printf(",%.2f", microseconds(Cache::warm, work, prepare));
}

inline int run_problems(int argc, char** argv, std::initializer_list<Problem> problems) {
  for (const Problem& problem : problems) {
    const auto names_it = [&](const char* word) { return std::strcmp(word, problem.name) == 0; };
    if (argc > 1 && std::none_of(argv + 1, argv + argc, names_it)) continue;
    std::printf("%s", problem.name);
    problem.run();
    std::printf("\n");
  }
  return 0;
}

inline unsigned blocks_for(size_t count, unsigned each) { return (count + each - 1) / each; }

__device__ inline int global_x() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ inline int global_y() { return blockIdx.y * blockDim.y + threadIdx.y; }
