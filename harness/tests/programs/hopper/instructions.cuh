// Compute capability 9.0's instructions as functions, and what the programs beside this share.
#pragma once

#include <cuda.h>
#include <cuda_runtime.h>

#include <cstdint>
#include <cstdio>
#include <cstring>
#include <initializer_list>

/// The position of the program's argument among the names, from 1. Zero without an argument.
inline int chosen_mistake(int argc, char** argv, std::initializer_list<const char*> names) {
  int position = 1;
  for (const char* name : names) {
    if (argc > 1 && std::strcmp(argv[1], name) == 0) return position;
    ++position;
  }
  return 0;
}

inline int verdict(int wrong) {
  if (cudaDeviceSynchronize() != cudaSuccess) wrong = -1;
  wrong == 0 ? std::puts("ok") : std::printf("%d wrong\n", wrong);
  return wrong != 0;
}

template <class T>
T* managed(int count) {
  T* array = nullptr;
  cudaMallocManaged(&array, count * sizeof(T));
  return array;
}

/// For a row-major matrix.
template <class T>
CUtensorMap map_of(T* matrix, CUtensorMapDataType type, unsigned rows, unsigned columns,
                   unsigned box_rows, unsigned box_columns,
                   CUtensorMapSwizzle swizzle = CU_TENSOR_MAP_SWIZZLE_NONE) {
  const cuuint64_t sizes[] = {columns, rows}, stride = columns * sizeof(T);
  const cuuint32_t box[] = {box_columns, box_rows}, steps[] = {1, 1};
  CUtensorMap map{};
  cuTensorMapEncodeTiled(&map, type, 2, matrix, sizes, &stride, box, steps,
                         CU_TENSOR_MAP_INTERLEAVE_NONE, swizzle, CU_TENSOR_MAP_L2_PROMOTION_NONE,
                         CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  return map;
}

__device__ inline unsigned shared(const void* pointer) { return __cvta_generic_to_shared(pointer); }

__device__ inline unsigned at_rank(const void* pointer, unsigned rank) {
  unsigned mapped;
  asm("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(mapped) : "r"(shared(pointer)), "r"(rank));
  return mapped;
}

__device__ inline bool elected() {
  int chosen;
  asm volatile("{ .reg .pred p; elect.sync _|p, 0xffffffff; selp.b32 %0, 1, 0, p; }"
               : "=r"(chosen));
  return chosen;
}

__device__ inline void fence_proxies() { asm volatile("fence.proxy.async;" ::: "memory"); }

__device__ inline void sync_cluster() {
  asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
}

__device__ inline void set_up(std::uint64_t* barrier, int arrivals) {
  asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(shared(barrier)), "r"(arrivals));
  asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
}

__device__ inline void arrive(std::uint64_t* barrier, unsigned rank = 0) {
  asm volatile(
      "mbarrier.arrive.release.cluster.shared::cluster.b64 _, [%0];" ::"r"(at_rank(barrier, rank))
      : "memory");
}

__device__ inline void arrive_expecting(std::uint64_t* barrier, int bytes) {
  asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(shared(barrier)),
               "r"(bytes)
               : "memory");
}

__device__ inline void wait(std::uint64_t* barrier, int parity) {
  asm volatile(
      "{ .reg .pred over; again: mbarrier.try_wait.parity.acquire.cluster.shared::cta.b64 over, "
      "[%0], %1;"
      "@!over bra again; }" ::"r"(shared(barrier)),
      "r"(parity)
      : "memory");
}

__device__ inline void load_tile(void* tile, const CUtensorMap* map, int row, int column,
                                 std::uint64_t* barrier) {
  asm volatile(
      "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
      " [%0], [%1, {%2, %3}], [%4];" ::"r"(shared(tile)),
      "l"(map), "r"(column), "r"(row), "r"(shared(barrier))
      : "memory");
}

__device__ inline void multicast_tile(void* tile, const CUtensorMap* map, int row, int column,
                                      std::uint64_t* barrier, std::uint16_t ranks) {
  asm volatile(
      "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
      ".multicast::cluster [%0], [%1, {%2, %3}], [%4], %5;" ::"r"(shared(tile)),
      "l"(map), "r"(column), "r"(row), "r"(shared(barrier)), "h"(ranks)
      : "memory");
}

__device__ inline void store_tile(const CUtensorMap* map, int row, int column, const void* tile) {
  asm volatile(
      "cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {%1, %2}], [%3];" ::"l"(map),
      "r"(column), "r"(row), "r"(shared(tile))
      : "memory");
  asm volatile("cp.async.bulk.commit_group;");
}

template <int Kept>
__device__ void wait_for_stores() {
  asm volatile("cp.async.bulk.wait_group.read %0;" ::"n"(Kept) : "memory");
}

__device__ inline void fence_products() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }

__device__ inline void commit_products() {
  asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

template <int Kept>
__device__ void wait_for_products() {
  asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(Kept) : "memory");
}

/// `swizzle` is 0 for none, and 1, 2 or 3 for 128, 64 or 32 bytes.
__device__ inline std::uint64_t describe(const void* tile, std::uint64_t leading,
                                         std::uint64_t stride, std::uint64_t swizzle) {
  return (shared(tile) & 0x3ffff) >> 4 | leading >> 4 << 16 | stride >> 4 << 32 | swizzle << 62;
}
