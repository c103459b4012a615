// wgmma in each type, and with each layout that a descriptor can have. The elements are small whole
// numbers, so that no sum depends on its order.
#pragma once

#include "buffer.cuh"

constexpr int operand_words = 8192, most_sums = 64;

struct Layout {
  int start, leading, stride, swizzle, base_offset = 0;
};

#define SUMS_8(at)                                                                         \
  "+r"(d[at]), "+r"(d[(at) + 1]), "+r"(d[(at) + 2]), "+r"(d[(at) + 3]), "+r"(d[(at) + 4]), \
      "+r"(d[(at) + 5]), "+r"(d[(at) + 6]), "+r"(d[(at) + 7])
#define FOUR "%0, %1, %2, %3"
#define EIGHT FOUR ", %4, %5, %6, %7"
#define TEN(tens)                                                                           \
  ", %" #tens "0, %" #tens "1, %" #tens "2, %" #tens "3, %" #tens "4, %" #tens "5, %" #tens \
  "6, %" #tens "7, %" #tens "8, %" #tens "9"
#define ALL EIGHT ", %8, %9" TEN(1) TEN(2) TEN(3) TEN(4) TEN(5) ", %60, %61, %62, %63"
#define DESCRIBED "%64"
#define HELD "{%66, %67, %68, %69}"

/// Calls X(number, shape and types, sums, A, the rest, the elements' kind).
#define PRODUCTS(X)                                                         \
  X(0, "m64n128k16.f32.f16.f16", ALL, DESCRIBED, "0, 1, 1, 0, 0", f16)      \
  X(1, "m64n128k16.f32.f16.f16", ALL, DESCRIBED, "0, 1, 1, 1, 1", f16)      \
  X(2, "m64n16k16.f32.bf16.bf16", EIGHT, DESCRIBED, "1, -1, 1, 1, 0", bf16) \
  X(3, "m64n16k16.f32.bf16.bf16", EIGHT, HELD, "1, -1, -1, 1", bf16)        \
  X(4, "m64n16k16.f16.f16.f16", FOUR, HELD, "1, 1, -1, 0", f16)             \
  X(5, "m64n16k8.f32.tf32.tf32", EIGHT, DESCRIBED, "1, 1, -1", tf32)        \
  X(6, "m64n16k8.f32.tf32.tf32", EIGHT, HELD, "0, 1, 1", tf32)              \
  X(7, "m64n16k32.f32.e4m3.e5m2", EIGHT, DESCRIBED, "1, 1, 1", f8)          \
  X(8, "m64n16k32.f16.e5m2.e4m3", FOUR, HELD, "0, -1, 1", f8)               \
  X(9, "m64n16k32.s32.s8.s8", EIGHT, DESCRIBED, "1", bits)                  \
  X(10, "m64n16k32.satfinite.s32.u8.u8", EIGHT, HELD, "1", bits)            \
  X(11, "m64n16k256.s32.b1.b1.and.popc", EIGHT, DESCRIBED, "1", bits)       \
  X(12, "m64n16k256.s32.b1.b1.and.popc", EIGHT, HELD, "0", bits)

template <int Form>
__global__ void multiply_tiles(const unsigned* words, Layout a, Layout b, unsigned first_sum,
                               unsigned* sums) {
  __shared__ alignas(1024) unsigned tiles[operand_words];
  for (unsigned i = threadIdx.x; i < operand_words; i += 128) tiles[i] = words[i];
  fence_proxies();
  __syncthreads();
  const auto descriptor = [&](const Layout& layout) {
    return describe(tiles + layout.start / 4, layout.leading, layout.stride, layout.swizzle) |
           std::uint64_t(layout.base_offset) << 49;
  };
  const std::uint64_t of_a = descriptor(a), of_b = descriptor(b);
  const uint4 held = reinterpret_cast<const uint4*>(words)[threadIdx.x];
  unsigned d[most_sums];
#pragma unroll
  for (unsigned& sum : d) sum = first_sum;
#define MULTIPLY(number, form, sums, a, rest, kind)                                               \
  if constexpr (Form == (number))                                                                 \
    asm volatile("wgmma.fence.sync.aligned; wgmma.mma_async.sync.aligned." form " {" sums "}, " a \
                 ", %65, " rest                                                                   \
                 "; wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;"            \
                 : SUMS_8(0), SUMS_8(8), SUMS_8(16), SUMS_8(24), SUMS_8(32), SUMS_8(40),          \
                   SUMS_8(48), SUMS_8(56)                                                         \
                 : "l"(of_a), "l"(of_b), "r"(held.x), "r"(held.y), "r"(held.z), "r"(held.w)       \
                 : "memory");
  PRODUCTS(MULTIPLY)
#pragma unroll
  for (int i = 0; i < most_sums; ++i) sums[threadIdx.x * most_sums + i] = d[i];
}

namespace elements {
// Each has a random sign, and one of a few sizes. TF32 also has low bits, which do not count.
inline unsigned f16(unsigned, unsigned bits) { return (bits & 0x86008600) | 0x40004000; }
inline unsigned bf16(unsigned, unsigned bits) { return (bits & 0x80c080c0) | 0x40004000; }
inline unsigned tf32(unsigned, unsigned bits) { return (bits & 0x80c01fff) | 0x40000000; }
inline unsigned f8(unsigned, unsigned bits) { return (bits & 0x84848484) | 0x40404040; }
inline unsigned bits(unsigned, unsigned bits) { return bits; }
}  // namespace elements

template <int Form>
void try_product(const std::string& form, unsigned (*element)(unsigned, unsigned)) {
  // For each swizzle: the plain layout, one further along the depth, and one off the pattern.
  const std::vector<Layout> layouts{
      {0, 128, 256, 0},        {16, 2064, 144, 0},  {0, 2048, 1024, 1},   {96, 4096, 1024, 1},
      {384, 2048, 1024, 1, 3}, {0, 1024, 512, 2},   {32, 512, 1024, 2},   {256, 1024, 512, 2, 2},
      {0, 512, 256, 3},        {256, 256, 1024, 3}, {128, 512, 256, 3, 1}};
  const bool is_integer = element == elements::bits, is_half = form.find("k16.f16") != form.npos;
  const unsigned first_sum = is_integer ? 0x7ff80000 : is_half ? 0x40004200 : 0x40400000;
  const Buffer words(operand_words, element);
  for (std::size_t index = 0; index < layouts.size(); index += Form < 2 ? 1 : 5) {
    Buffer sums(std::size_t{128} * most_sums);
    Layout b = layouts[index];
    b.start += 8192;
    multiply_tiles<Form><<<1, 128>>>(words.words, layouts[index], b, first_sum, sums.words);
    sums.print("product " + std::to_string(Form) + ", " + form + ", layout " +
               std::to_string(index));
  }
}

inline void try_products() {
#define TRY(number, form, sums, a, rest, kind) try_product<number>(form, elements::kind);
  PRODUCTS(TRY)
}
