// A 4 x 4 patch as four float4s, with `a` left untransposed. The host chooses between a kernel for
// aligned rows and one for any rows.

#include "exercise.hpp"

namespace {

struct View {
  const float* data;
  int height, width;

  __device__ float at(int r, int c) const {
    return r < height && c < width ? data[r * width + c] : 0.0f;
  }
  template <bool Aligned>
  __device__ float4 four(int r, int c) const {
    if (Aligned && r < height && c < width)
      return reinterpret_cast<const float4*>(data)[(r * width + c) / 4];
    return make_float4(at(r, c), at(r, c + 1), at(r, c + 2), at(r, c + 3));
  }
};

__device__ void add_scaled(float4& sum, float scale, float4 v) {
  sum = make_float4(fmaf(scale, v.x, sum.x), fmaf(scale, v.y, sum.y), fmaf(scale, v.z, sum.z),
                    fmaf(scale, v.w, sum.w));
}

/// 256 threads compute 64 x 64 outputs.
template <bool Aligned>
__global__ void product(View lhs, View rhs, float* out) {
  __shared__ float4 lhs_tile[64][4], rhs_tile[16][16];
  const int t = threadIdx.x, down = t / 16, across = t % 16;
  const int row0 = 64 * blockIdx.x, col0 = 64 * blockIdx.y;

  float4 lines[4] = {};
  for (int k0 = 0; k0 < lhs.width; k0 += 16) {
    __syncthreads();  // The previous tiles are no longer needed.
    lhs_tile[t / 4][t % 4] = lhs.four<Aligned>(row0 + t / 4, k0 + 4 * (t % 4));
    rhs_tile[down][across] = rhs.four<Aligned>(k0 + down, col0 + 4 * across);
    __syncthreads();  // The tiles are complete.
    for (int q = 0; q < 4; ++q) {
      const float4 b0 = rhs_tile[4 * q][across], b1 = rhs_tile[4 * q + 1][across];
      const float4 b2 = rhs_tile[4 * q + 2][across], b3 = rhs_tile[4 * q + 3][across];
      for (int i = 0; i < 4; ++i) {
        const float4 scales = lhs_tile[4 * down + i][q];
        add_scaled(lines[i], scales.x, b0);
        add_scaled(lines[i], scales.y, b1);
        add_scaled(lines[i], scales.z, b2);
        add_scaled(lines[i], scales.w, b3);
      }
    }
  }

  for (int i = 0; i < 4; ++i) {
    const float line[] = {lines[i].x, lines[i].y, lines[i].z, lines[i].w};
    for (int j = 0; j < 4; ++j) {
      const int r = row0 + 4 * down + i, c = col0 + 4 * across + j;
      if (r < lhs.height && c < rhs.width) out[r * rhs.width + c] = line[j];
    }
  }
}

}  // namespace

void matmul(const float* a, const float* b, float* c, int m, int k, int n) {
  const auto kernel = k % 4 == 0 && n % 4 == 0 ? product<true> : product<false>;
  kernel<<<dim3((m + 63) / 64, (n + 63) / 64), 256>>>(View{a, m, k}, View{b, k, n}, c);
}
