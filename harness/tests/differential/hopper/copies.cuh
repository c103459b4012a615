// Tensor copies of each rank, swizzle and type, in both directions, and reductions.
#pragma once

#include "buffer.cuh"

constexpr int tile_words = 1024, tensor_words = 4096;

struct Corner {
  int at[5];
};

struct Copy {
  const char* name;
  CUtensorMapDataType type;
  unsigned element_bytes;
  std::vector<cuuint64_t> sizes;
  std::vector<cuuint32_t> box;
  Corner corner;
  int swizzle = 0, tile_offset = 0;
  bool fills_with_nan = false;
  std::vector<cuuint32_t> steps{1, 1, 1, 1, 1};

  [[nodiscard]] CUtensorMap map(void* tensor) const {
    cuuint64_t strides[5] = {(sizes[0] * element_bytes + 15) / 16 * 16};
    for (std::size_t axis = 1; axis < sizes.size(); ++axis)
      strides[axis] = strides[axis - 1] * sizes[axis];
    CUtensorMap encoded{};
    cuTensorMapEncodeTiled(&encoded, type, sizes.size(), tensor, sizes.data(), strides, box.data(),
                           steps.data(), CU_TENSOR_MAP_INTERLEAVE_NONE, CUtensorMapSwizzle(swizzle),
                           CU_TENSOR_MAP_L2_PROMOTION_NONE,
                           CUtensorMapFloatOOBfill(fills_with_nan));
    return encoded;
  }

  [[nodiscard]] int bytes() const {
    unsigned all = element_bytes;
    for (std::size_t axis = 0; axis < box.size(); ++axis)
      all *= (box[axis] + steps[axis] - 1) / steps[axis];
    return static_cast<int>(all);
  }
};

#define TENSOR_COPY(text)                                                                          \
  asm volatile(text::"r"(shared(tile) + offset), "l"(&map), "r"(shared(&full)), "r"(corner.at[0]), \
               "r"(corner.at[1]), "r"(corner.at[2]), "r"(corner.at[3]), "r"(corner.at[4])          \
               : "memory")
#define LOAD(rank, at)                     \
  TENSOR_COPY("cp.async.bulk.tensor." rank \
              ".shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {" at "}], [%2];")
#define STORE(rank, at) \
  TENSOR_COPY("cp.async.bulk.tensor." rank ".global.shared::cta.bulk_group [%1, {" at "}], [%0];")
#define REDUCE(operation)                                                    \
  TENSOR_COPY("cp.reduce.async.bulk.tensor.2d.global.shared::cta." operation \
              ".bulk_group [%1, {%3, %4}], [%0];")
#define REDUCE_PLAIN(operation)                                                \
  asm volatile("cp.reduce.async.bulk.global.shared::cta.bulk_group." operation \
               " [%0], [%1], 256;" ::"l"(tensor),                              \
               "r"(shared(tile))                                               \
               : "memory")

/// Actions 1 to 5 load, and 6 to 10 store. The rest reduce.
__global__ void copy_tile(const __grid_constant__ CUtensorMap map, unsigned* tensor, int action,
                          Corner corner, int offset, int bytes, unsigned* words) {
  __shared__ alignas(1024) unsigned tile[tile_words];
  __shared__ std::uint64_t full;
  for (unsigned i = threadIdx.x; i < tile_words; i += 32) tile[i] = words[i];
  if (threadIdx.x == 0) set_up(&full, 1);
  fence_proxies();
  __syncthreads();
  if (threadIdx.x == 0) {
    arrive_expecting(&full, action <= 5 ? bytes : 0);
    // clang-format off
    switch (action) {
      case 1: LOAD("1d", "%3"); break;
      case 2: LOAD("2d", "%3, %4"); break;
      case 3: LOAD("3d", "%3, %4, %5"); break;
      case 4: LOAD("4d", "%3, %4, %5, %6"); break;
      case 5: LOAD("5d", "%3, %4, %5, %6, %7"); break;
      case 6: STORE("1d", "%3"); break;
      case 7: STORE("2d", "%3, %4"); break;
      case 8: STORE("3d", "%3, %4, %5"); break;
      case 9: STORE("4d", "%3, %4, %5, %6"); break;
      case 10: STORE("5d", "%3, %4, %5, %6, %7"); break;
      case 11: REDUCE("add"); break;
      case 12: REDUCE("min"); break;
      case 13: REDUCE("max"); break;
      case 14: REDUCE("inc"); break;
      case 15: REDUCE("dec"); break;
      case 16: REDUCE("and"); break;
      case 17: REDUCE("or"); break;
      case 18: REDUCE("xor"); break;
      case 19: REDUCE_PLAIN("add.f32"); break;
      case 20: REDUCE_PLAIN("add.noftz.bf16"); break;
      case 21: REDUCE_PLAIN("max.s64"); break;
      default: REDUCE_PLAIN("min.f16"); break;
    }
    // clang-format on
    asm volatile("cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;" ::: "memory");
  }
  // A wrong count of bytes must not hang the card.
  for (int tries = 0, over = 0; tries < 200'000 && over == 0; ++tries)
    asm volatile(
        "{ .reg .pred p; mbarrier.test_wait.parity.shared.b64 p, [%1], 0; selp.b32 %0, 1, 0, p; }"
        : "=r"(over)
        : "r"(shared(&full))
        : "memory");
  for (unsigned i = threadIdx.x; i < tile_words; i += 32) words[i] = tile[i];
}

template <class Word>
void try_copy(const Copy& copy, int action, Word word) {
  Buffer tensor(tensor_words, word),
      tile(tile_words, [&](unsigned index, unsigned bits) { return word(index + 0xe000, bits); });
  copy_tile<<<1, 32>>>(copy.map(tensor.words), tensor.words, action, copy.corner, copy.tile_offset,
                       copy.bytes(), tile.words);
  (action <= 5 ? tile : tensor).print("copy " + std::to_string(action) + ", " + copy.name);
}

inline void try_copies() {
  constexpr auto u8 = CU_TENSOR_MAP_DATA_TYPE_UINT8, u32 = CU_TENSOR_MAP_DATA_TYPE_UINT32,
                 s32 = CU_TENSOR_MAP_DATA_TYPE_INT32, u64 = CU_TENSOR_MAP_DATA_TYPE_UINT64,
                 f16 = CU_TENSOR_MAP_DATA_TYPE_FLOAT16, bf16 = CU_TENSOR_MAP_DATA_TYPE_BFLOAT16,
                 f32 = CU_TENSOR_MAP_DATA_TYPE_FLOAT32, f64 = CU_TENSOR_MAP_DATA_TYPE_FLOAT64,
                 tf32 = CU_TENSOR_MAP_DATA_TYPE_TFLOAT32, ftz = CU_TENSOR_MAP_DATA_TYPE_FLOAT32_FTZ,
                 tf32_ftz = CU_TENSOR_MAP_DATA_TYPE_TFLOAT32_FTZ;
  const auto numbered = [](unsigned index, unsigned) { return index + 1; };
  const Copy layouts[] = {
      {"a row", u32, 4, {100}, {64}, {{48}}},
      {"ragged bytes", u8, 1, {37, 20}, {32, 8}, {{16, 15}}},
      {"ragged words", u32, 4, {37, 20}, {12, 8}, {{28, 15}}},
      {"32B", u32, 4, {64, 32}, {8, 20}, {{4, 1}}, 1},
      {"64B", u32, 4, {64, 32}, {16, 20}, {{4, 1}}, 2},
      {"128B", u32, 4, {64, 32}, {32, 20}, {{4, 1}}, 3},
      {"32B, off the pattern", u32, 4, {64, 32}, {8, 16}, {}, 1, 128},
      {"64B, off the pattern", u32, 4, {64, 32}, {16, 16}, {}, 2, 384},
      {"128B, off the pattern", u32, 4, {64, 32}, {32, 16}, {}, 3, 384},
      {"32B, short rows", u32, 4, {64, 32}, {4, 16}, {}, 1},
      {"64B, short rows", u32, 4, {64, 32}, {12, 16}, {}, 2},
      {"128B, short rows", u32, 4, {64, 32}, {16, 16}, {}, 3},
      {"steps", u32, 4, {16, 20, 9}, {8, 7, 6}, {{4, 15, 1}}, 0, 0, false, {1, 2, 3}},
      {"three sides", f16, 2, {72, 6, 5}, {64, 3, 4}, {{16, 4, 2}}, 3},
      {"four sides", u64, 8, {6, 5, 4, 3}, {4, 3, 2, 3}, {{4, 1, 3, 1}}, 1},
      {"five sides", u32, 4, {8, 4, 3, 5, 3}, {4, 2, 3, 2, 2}, {{4, 3, 1, 2, 1}}}};
  for (const Copy& copy : layouts)
    for (const int first : {0, 5})
      try_copy(copy, first + static_cast<int>(copy.sizes.size()), numbered);
  try_copy({"before the start", u32, 4, {16, 16}, {16, 8}, {{-4, -3}}}, 2, numbered);
  try_copy({"wholly outside", u32, 4, {16, 16}, {16, 8}, {{32, 40}}}, 2, numbered);

  // Some of these are subnormal, and some lie halfway between two values of TF32.
  const auto varied = [](unsigned index, unsigned bits) {
    return index % 4 == 0   ? bits & 0x807fffff
           : index % 4 == 1 ? (bits & 0xbfffe000) | 0x1000
                            : bits & 0xbfffbfff;
  };
  const auto typed = [](const char* name, CUtensorMapDataType type, unsigned bytes,
                        bool fills_with_nan) {
    return Copy{name, type, bytes, {96 / bytes, 6}, {128 / bytes, 8}, {}, 0, 0, fills_with_nan};
  };
  for (const Copy& copy :
       {typed("f16", f16, 2, true), typed("bf16", bf16, 2, true), typed("f32", f32, 4, true),
        typed("f64", f64, 8, true), typed("tf32", tf32, 4, true), typed("f32.ftz", ftz, 4, true),
        typed("tf32.ftz", tf32_ftz, 4, true)})
    for (const int action : {2, 7, 11}) try_copy(copy, action, varied);
  for (const Copy& copy : {typed("f16", f16, 2, false), typed("bf16", bf16, 2, false),
                           typed("s32", s32, 4, false), typed("u64", u64, 8, false)})
    for (const int action : {12, 13}) try_copy(copy, action, varied);
  for (int action = 11; action <= 22; ++action)
    try_copy(typed("u32", u32, 4, false), action, varied);
}
