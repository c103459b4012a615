// What threads do for themselves: arithmetic, stmatrix, and the uses of a cluster.
#pragma once

#include "buffer.cuh"

#define COMPUTE(text) \
  asm("{ .reg .b16 h, spare; mov.b32 {h, spare}, %1; " text " }" : "=r"(*out++) : "r"(a), "r"(b))
#define NARROW(form, sources) \
  COMPUTE("cvt.rn.satfinite." form " h, " sources "; cvt.u32.u16 %0, h;")

constexpr int computations = 18;

__global__ void compute(const unsigned* in, unsigned* out) {
  const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned a = in[2 * thread], b = in[2 * thread + 1];
  out += std::size_t{thread} * computations;
  NARROW("e4m3x2.f32", "%1, %2");
  NARROW("e5m2x2.f32", "%1, %2");
  NARROW("relu.e4m3x2.f32", "%1, %2");
  NARROW("e4m3x2.f16x2", "%1");
  NARROW("e5m2x2.f16x2", "%1");
  NARROW("relu.e5m2x2.f16x2", "%1");
  COMPUTE("cvt.rn.f16x2.e4m3x2 %0, h;");
  COMPUTE("cvt.rn.f16x2.e5m2x2 %0, h;");
  COMPUTE("cvt.rn.relu.f16x2.e4m3x2 %0, h;");
  COMPUTE("add.s16x2 %0, %1, %2;");
  COMPUTE("add.u16x2 %0, %1, %2;");
  COMPUTE("min.s16x2 %0, %1, %2;");
  COMPUTE("min.u16x2 %0, %1, %2;");
  COMPUTE("max.s16x2 %0, %1, %2;");
  COMPUTE("max.u16x2 %0, %1, %2;");
  COMPUTE("max.s16x2.relu %0, %1, %2;");
  COMPUTE("min.s32.relu %0, %1, %2;");
  COMPUTE("max.s32.relu %0, %1, %2;");
}

__global__ void store_matrices(unsigned* out) {
  __shared__ alignas(16) unsigned rows[4][128];
  const unsigned lane = threadIdx.x, value = 0x10001 * 2 * lane + 0x10000;
  for (auto& row : rows)
    for (unsigned i = lane; i < 128; i += 32) row[i] = 0;
  __syncwarp();
#define STORE_MATRIX(which, form, values)                                                         \
  asm volatile("stmatrix.sync.aligned.m8n8." form ".shared.b16 [%0], {" values                    \
               "};" ::"r"(shared(&rows[which][(lane ^ 5) * 4])),                                  \
               "r"(value), "r"(value + 0x1000100), "r"(value + 0x2000200), "r"(value + 0x3000300) \
               : "memory")
  STORE_MATRIX(0, "x1", "%1");
  STORE_MATRIX(1, "x2.trans", "%1, %2");
  STORE_MATRIX(2, "x4", "%1, %2, %3, %4");
  STORE_MATRIX(3, "x4.trans", "%1, %2, %3, %4");
  __syncwarp();
  for (unsigned i = lane; i < 512; i += 32) out[i] = rows[i / 128][i % 128];
}

__global__ void elect_and_add(unsigned* out) {
  const unsigned lane = threadIdx.x;
  if (lane >= 3)
    asm volatile("{ .reg .pred p; elect.sync %0|p, 0xfffffff8; @p add.u32 %0, %0, 100; }"
                 : "=r"(out[lane]));
  atomicAdd(reinterpret_cast<float4*>(out + 32), {1, 2, float(lane), -4});
  float d[4] = {1, 2, 3, 4};
  const unsigned a = 0x40c04440 ^ lane << 2 & 0x0c ^ lane << 13 & 0x8000,
                 b = 0x4440c440 ^ lane << 10 & 0x0c00;
  asm("mma.sync.aligned.m16n8k32.row.col.f32.e4m3.e5m2.f32 {%0, %1, %2, %3}, {%4, %5, %5, %4}, "
      "{%5, %4}, {%0, %1, %2, %3};"
      : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
      : "r"(a), "r"(b));
  for (int i = 0; i < 4; ++i) out[64 + 4 * lane + i] = __float_as_uint(d[i]);
}

/// One thread in each block sends words to the next rank, in each way that there is.
__global__ void __cluster_dims__(2, 2, 2) send_round(const unsigned* in, unsigned* out) {
  __shared__ alignas(16) unsigned own[4], got[24];
  __shared__ std::uint64_t full;
  const unsigned block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  const unsigned rank = __clusterRelativeBlockRank(), next = (rank + 1) % __clusterSizeInBlocks();
  for (unsigned i = 0; i < 24; ++i) got[i] = own[i % 4] = 100 * block + i;
  set_up(&full, 1);
  fence_proxies();
  sync_cluster();
  arrive_expecting(&full, 76);
  asm volatile(
      "st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.v4.b32 [%0], {%3, 1, 2, %3}, "
      "[%1];"
      "st.async.shared::cluster.mbarrier::complete_tx::bytes.u64 [%0 + 16], %4, [%1];"
      "red.async.relaxed.cluster.shared::cluster.mbarrier::complete_tx::bytes.add.u32 [%0 + 24], "
      "%3, [%1];"
      "cp.async.bulk.shared::cluster.shared::cta.mbarrier::complete_tx::bytes [%0 + 32], [%2], 16, "
      "[%1];"
      "cp.reduce.async.bulk.shared::cluster.shared::cta.mbarrier::complete_tx::bytes.add.u32 [%0 + "
      "48], [%2], 16, [%1];"
      "st.shared::cluster.u32 [%0 + 80], %3; red.shared::cluster.max.u32 [%0 + 84], 777;" ::"r"(
          at_rank(got, next)),
      "r"(at_rank(&full, next)), "r"(shared(own)), "r"(block), "l"(0x500000006ULL)
      : "memory");
  if (rank == 3)
    asm volatile(
        "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster "
        "[%0], [%1], 16, [%2], %3;" ::"r"(shared(&got[16])),
        "l"(in), "r"(shared(&full)), "h"(std::uint16_t{0xff})
        : "memory");
  wait(&full, 0);
  sync_cluster();
  out += std::size_t{block} * 40;
  for (const unsigned word : got) *out++ = word;
  for (const dim3 sides :
       {__clusterIdx(), __clusterRelativeBlockIdx(), __clusterDim(), __clusterGridDimInClusters()})
    *out++ = sides.x << 16 | sides.y << 8 | sides.z;
  const void* const remote = __cluster_map_shared_rank(got, next);
  for (const unsigned fact :
       {rank, __clusterDimIsSpecified(), __cluster_query_shared_rank(remote), __isShared(remote),
        __isClusterShared(remote), unsigned(__cluster_map_shared_rank(got, rank) == got),
        shared(got) >> 24})
    *out++ = fact;
}

/// Points a copy of the map at other rows, and loads a tile through it.
__global__ void edit_map(CUtensorMap* map, const unsigned* tensor, unsigned* out) {
  __shared__ CUtensorMap edited;
  __shared__ alignas(128) unsigned tile[32];
  __shared__ std::uint64_t full;
  if (threadIdx.x == 0) {
    edited = *map;
    set_up(&full, 1);
    asm volatile(
        "tensormap.replace.tile.global_address.shared::cta.b1024.b64 [%0], %1;"
        "tensormap.replace.tile.global_dim.shared::cta.b1024.b32 [%0], 1, 3;"
        "tensormap.replace.tile.global_stride.shared::cta.b1024.b64 [%0], 0, %2;"
        "tensormap.replace.tile.box_dim.shared::cta.b1024.b32 [%0], 0, 8;" ::"r"(shared(&edited)),
        "l"(tensor + 8), "l"(128ULL)
        : "memory");
  }
  __syncwarp();
  asm volatile(
      "tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.gpu.sync.aligned "
      "[%0], [%1], 128;"
      "fence.proxy.tensormap::generic.acquire.gpu [%0], 128;" ::"l"(map),
      "r"(shared(&edited))
      : "memory");
  if (threadIdx.x == 0) {
    arrive_expecting(&full, sizeof tile);
    load_tile(tile, map, 0, 0, &full);
  }
  wait(&full, 0);
  out[threadIdx.x] = tile[threadIdx.x];
}

inline void try_threads() {
  // Every byte and many halves, and floats around the range of the narrow formats.
  const Buffer operands(2048, [](unsigned index, unsigned bits) {
    if (index < 512) return index % 2 == 0 ? 0x1000101 * (index / 2) : bits;
    return index < 1024 ? bits : (bits & 0x80f80000) + ((108 + index % 37) << 23);
  });
  Buffer computed(std::size_t{1024} * computations), stored(512), added(192),
      sent(std::size_t{16} * 40), loaded(32), map(32);
  compute<<<8, 128>>>(operands.words, computed.words);
  computed.print("arithmetic");
  store_matrices<<<1, 32>>>(stored.words);
  stored.print("stmatrix");
  elect_and_add<<<1, 32>>>(added.words);
  added.print("elect, a vector's atomic and mma on bytes");
  send_round<<<dim3(4, 2, 2), 1>>>(operands.words, sent.words);
  sent.print("cluster");
  const CUtensorMap first = map_of(operands.words, CU_TENSOR_MAP_DATA_TYPE_UINT32, 16, 16, 4, 4);
  cudaMemcpy(map.words, &first, sizeof first, cudaMemcpyHostToDevice);
  edit_map<<<1, 32>>>(reinterpret_cast<CUtensorMap*>(map.words), operands.words, loaded.words);
  loaded.print("edited map");
}
