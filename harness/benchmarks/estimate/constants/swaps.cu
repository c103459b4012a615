// Loops of compare-and-swap in global memory, by how many threads compete for an address.
#include "report.cuh"

enum Update { add, lift, lift_if_less, look_first };
const char* const update_names[] = {"add", "lift", "lift if less", "look first"};

/// Returns the tries.
template <Update update>
__device__ unsigned apply(unsigned* cell, unsigned value) {
  unsigned seen = *cell, tries = 0;
  while (update == add || update == lift || seen < value) {
    ++tries;
    if (update == look_first) {
      atomicMax(cell, value);
      break;
    }
    const unsigned expected = seen;
    seen = atomicCAS(cell, expected, update == add ? expected + 1 : max(expected, value));
    if (seen == expected) break;
  }
  return tries;
}

/// One thread in `every` takes part.
template <Update update>
__global__ void compete(unsigned* bins, unsigned count, unsigned every, int trips,
                        unsigned* tries) {
  if (thread_index() % every != 0) return;
  unsigned own = 0;
  for (int trip = 0; trip < trips; ++trip) {
    const unsigned drawn = scramble(thread_index() * trips + trip + 1);
    own += apply<update>(bins + drawn % count, scramble(drawn));
  }
  tries[thread_index() / every] = own;
}

template <Update update>
void measure(unsigned threads, unsigned every, int trips, unsigned count) {
  Buffer<unsigned> bins(count), tries(threads / every);
  const double time = microseconds(
      Cache::warm,
      [&] { compete<update><<<threads / 256, 256>>>(bins, count, every, trips, tries); },
      [&] { require(cudaMemset(bins, 0, count * sizeof(unsigned))); });
  std::vector<unsigned> each(threads / every);
  require(cudaMemcpy(each.data(), tries, each.size() * sizeof(unsigned), cudaMemcpyDefault));
  double sum = 0;
  for (const unsigned own : each) sum += own;
  for (const auto& [value, unit] : {std::pair{time, "us"}, {sum / each.size() / trips, "tries"}})
    report(value, unit, "%s by 1 in %u of %u threads %d times on %u bins", update_names[update],
           every, threads, trips, count);
}

int main() {
  for (const unsigned threads : {1 << 8, 1 << 12, 1 << 16, 1 << 20})
    for (const unsigned every : {1, 32, 256})
      for (const unsigned count : {1, 16, 256, 4096, 65536})
        for (const int trips : {1, 8}) {
          const double updates = double(threads) / every * trips;
          const double rivals = std::min(threads, 2048U * multiprocessors) / double(every * count);
          if (updates > 1 && rivals >= 1 && updates * rivals < 2e7 * std::sqrt(count))
            measure<add>(threads, every, trips, count);
        }
  for (const unsigned threads : {1 << 12, 1 << 16, 1 << 20, 1 << 22})
    for (const unsigned every : {1, 32, 256})
      for (const unsigned count : {1, 256, 65536}) {
        measure<lift>(threads, every, 1, count);
        measure<lift_if_less>(threads, every, 1, count);
        measure<look_first>(threads, every, 1, count);
      }
}
