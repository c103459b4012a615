// What one warp waits for when each step needs the last: predicates, jumps, and its own stores.
#include "report.cuh"

constexpr int rounds = 256, unrolled = 8;
__constant__ int constants[256];

enum Link {
  sum,
  predicated_sum,
  predicated_load,
  branch_not_taken,
  branch_taken,
  constant_load,
  shared_round_trip,
  local_round_trip,
  global_round_trip,
  local_load,
};
constexpr const char* names[] = {"sum",
                                 "predicated sum",
                                 "predicated shared load",
                                 "branch not taken and 13 sums",
                                 "branch taken and a sum",
                                 "constant load",
                                 "shared store and load",
                                 "local store and load",
                                 "global store and load",
                                 "local load"};

/// `zero` and all the tables hold 0, so that x stays 0.
template <Link link>
__global__ void chain(int* table, int zero) {
  __shared__ int tile[256];
  int own[16];
  for (int i = 0; i < 16; ++i) own[i] = zero;
  tile[threadIdx.x] = zero;
  const int other = zero * threadIdx.x;
  int x = other;
#pragma unroll 1
  for (int round = 0; round < rounds; ++round)
#pragma unroll
    for (int i = 0; i < unrolled; ++i) {
      if (link == sum) asm volatile("mad.lo.s32 %0, %0, %0, %1;" : "+r"(x) : "r"(other));
      if (link == predicated_sum)
        asm volatile("{.reg .pred p; setp.eq.s32 p, %0, 0; @p mad.lo.s32 %0, %0, %0, %1;}"
                     : "+r"(x)
                     : "r"(other));
      if (link == predicated_load)
        asm volatile("{.reg .pred p; setp.lt.s32 p, %0, %2; @p ld.volatile.shared.s32 %0, [%1];}"
                     : "+r"(x)
                     : "l"(__cvta_generic_to_shared(tile + other)), "r"(other + i + 1));
      if (link == branch_not_taken || link == branch_taken) {
        // Twelve instructions are too many to predicate.
        if ((x < 1) == (link == branch_not_taken))
          for (int j = 0; j < 12; ++j)
            asm volatile("mad.lo.s32 %0, %0, %0, %1;" : "+r"(x) : "r"(other));
        x = x * x + other;
      }
      if (link == constant_load) x = constants[x];
      if (link == shared_round_trip) tile[threadIdx.x + other] = x, x = tile[threadIdx.x + x];
      if (link == local_round_trip) own[other] = x, x = own[x];
      if (link == global_round_trip) table[threadIdx.x + other] = x, x = table[threadIdx.x + x];
      if (link == local_load) x = own[x];
    }
  table[threadIdx.x] = x;
}

template <Link... links>
void measure(int* table) {
  const auto each = [&](auto kernel, const char* name) {
    report(net_clocks([&] { kernel<<<1, 32>>>(table, 0); }) / (rounds * unrolled), "clocks", "%s",
           name);
  };
  (each(chain<links>, names[links]), ...);
}

int main() {
  Buffer<int> table(256);
  measure<sum, predicated_sum, predicated_load, branch_not_taken, branch_taken, constant_load,
          shared_round_trip, local_round_trip, global_round_trip, local_load>(table);
}
