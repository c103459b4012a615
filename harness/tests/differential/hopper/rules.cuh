// What the host is told of tensor maps and clusters at the edges of their rules.
#pragma once

#include "buffer.cuh"

struct MapArguments {
  int type = CU_TENSOR_MAP_DATA_TYPE_FLOAT32, rank = 2, offset = 0, swizzle = 0, promotion = 0,
      fill = 0;
  cuuint64_t sizes[6] = {64, 64, 1, 1, 1, 1}, strides[6] = {256, 16384, 16384, 16384, 16384};
  cuuint32_t box[6] = {16, 8, 1, 1, 1, 1}, steps[6] = {1, 1, 1, 1, 1, 1};
};

#define TRY_MAP(change)                                                                            \
  {                                                                                                \
    MapArguments a;                                                                                \
    change;                                                                                        \
    CUtensorMap map;                                                                               \
    std::printf(                                                                                   \
        "%s: %d\n", #change,                                                                       \
        cuTensorMapEncodeTiled(&map, CUtensorMapDataType(a.type), a.rank, tensor.words + a.offset, \
                               a.sizes, a.strides, a.box, a.steps, CU_TENSOR_MAP_INTERLEAVE_NONE,  \
                               CUtensorMapSwizzle(a.swizzle), CUtensorMapL2promotion(a.promotion), \
                               CUtensorMapFloatOOBfill(a.fill)));                                  \
  }

__global__ void any_cluster() {}
__global__ void __cluster_dims__(2) pairs() {}

inline void try_cluster(const char* name, void (*kernel)(), unsigned blocks, unsigned size) {
  cudaLaunchAttribute cluster{cudaLaunchAttributeClusterDimension};
  cluster.val.clusterDim = {size, 1, 1};
  const cudaLaunchConfig_t launch{dim3(blocks), dim3(32), 0, nullptr, &cluster, size > 0};
  const cudaError_t error = cudaLaunchKernelEx(&launch, kernel);
  std::printf("%s, %u blocks by %u: %s\n", name, blocks, size, cudaGetErrorString(error));
  cudaGetLastError();
}

inline void try_rules() {
  const Buffer tensor(4096);
  TRY_MAP(a.rank = 0)
  TRY_MAP(a.rank = 5)
  TRY_MAP(a.rank = 6)
  TRY_MAP(a.type = 13)
  TRY_MAP(a.offset = 2)
  TRY_MAP(a.offset = 4)
  TRY_MAP(a.sizes[1] = 0)
  TRY_MAP(a.sizes[1] = 1ULL << 32)
  TRY_MAP(a.sizes[1] = (1ULL << 32) + 1)
  TRY_MAP(a.sizes[0] = 3)
  TRY_MAP(a.strides[0] = 0)
  TRY_MAP(a.strides[0] = 16)
  TRY_MAP(a.strides[0] = 264)
  TRY_MAP(a.strides[0] = 1ULL << 40)
  TRY_MAP(a.box[0] = 6)
  TRY_MAP(a.box[1] = 0)
  TRY_MAP(a.box[1] = 256)
  TRY_MAP(a.box[1] = 257)
  TRY_MAP((a.box[0] = 256, a.box[1] = 227))
  TRY_MAP((a.box[0] = 256, a.box[1] = 228))
  TRY_MAP((a.box[0] = 256, a.box[1] = 229))
  TRY_MAP((a.box[0] = 256, a.box[1] = 256))
  TRY_MAP(a.steps[0] = 0)
  TRY_MAP(a.steps[0] = 2)
  TRY_MAP(a.steps[1] = 8)
  TRY_MAP(a.steps[1] = 9)
  TRY_MAP(a.swizzle = 1)
  TRY_MAP(a.swizzle = 2)
  TRY_MAP(a.swizzle = 3)
  TRY_MAP(a.swizzle = 4)
  TRY_MAP(a.promotion = 4)
  TRY_MAP(a.fill = 1)
  TRY_MAP((a.fill = 1, a.type = CU_TENSOR_MAP_DATA_TYPE_INT32))
  try_cluster("any", any_cluster, 6, 3);
  try_cluster("any", any_cluster, 7, 2);
  try_cluster("any", any_cluster, 16, 16);
  cudaFuncSetAttribute(any_cluster, cudaFuncAttributeNonPortableClusterSizeAllowed, 1);
  try_cluster("large", any_cluster, 16, 16);
  try_cluster("large", any_cluster, 17, 17);
  try_cluster("pairs", pairs, 3, 0);
  try_cluster("pairs", pairs, 4, 2);
  try_cluster("pairs", pairs, 4, 4);
}
