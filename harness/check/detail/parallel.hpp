/// @file
/// Loops over arrays of a benchmark's size.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <thread>
#include <vector>

namespace kata::detail {

/// Shares [0, count) among the cores, if it is a benchmark's worth of elements.
inline void in_parallel(std::size_t count,
                        const std::function<void(std::size_t, std::size_t)>& work) {
  constexpr std::size_t least_share = 1 << 20;
  const std::size_t shares =
      std::min<std::size_t>(count / least_share, std::thread::hardware_concurrency());
  if (shares <= 1) return work(0, count);
  std::vector<std::thread> threads;
  threads.reserve(shares);
  for (std::size_t i = 0; i < shares; ++i)
    threads.emplace_back(work, count * i / shares, count * (i + 1) / shares);
  for (std::thread& thread : threads) thread.join();
}

}  // namespace kata::detail
