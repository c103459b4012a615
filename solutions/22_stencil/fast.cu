// Lesson 22, tuned: no shared memory and no barriers. Each thread marches a patch of two rows,
// 16 bytes wide, and gets the cells to its left and right by shuffles.

#include "exercise.hpp"

constexpr int warp_size = 32;
constexpr unsigned all_lanes = 0xffffffff;
constexpr int warps = 4;
constexpr int patch_rows = 2;
constexpr int march = 16;

/// Neighbouring cells of a row, which one instruction loads or stores.
template <int width>
struct alignas(width * sizeof(float)) Cells {
  float at[width];
};

/// One step. `width` divides box.cols. Launch with warp_size x warps threads per block.
template <int width>
__global__ void __launch_bounds__(warps* warp_size)
    step_kernel(const float* __restrict__ from, float* __restrict__ to, Box box) {
  const int lane = threadIdx.x, x = (blockIdx.x * warp_size + lane) * width;
  const int top = (blockIdx.y * warps + threadIdx.y) * patch_rows;
  const int first = blockIdx.z * march, end = min(first + march, box.planes);
  if (top >= box.rows) return;

  // What lies outside the box is never used, so the nearest cell inside stands in for it.
  const auto row_at = [&](int z, int y) {
    return (min(max(z, 0), box.planes - 1) * box.rows + min(max(y, 0), box.rows - 1)) * box.cols;
  };
  const auto load = [&](int z, int y) {
    return *reinterpret_cast<const Cells<width>*>(from + row_at(z, y) + min(x, box.cols - width));
  };
  const bool is_end_lane = lane == 0 || lane == warp_size - 1;
  const int outer_x = min(max(lane == 0 ? x - 1 : x + width, 0), box.cols - 1);

  Cells<width> behind[patch_rows], here[patch_rows], ahead[patch_rows];
#pragma unroll
  for (int r = 0; r < patch_rows; ++r) {
    behind[r] = load(first - 1, top + r);
    here[r] = load(first, top + r);
  }

  for (int z = first; z < end; ++z) {
    float outer[patch_rows];  // The cell beyond the warp's end, in the two lanes that need one.
#pragma unroll
    for (int r = 0; r < patch_rows; ++r) {
      ahead[r] = load(z + 1, top + r);
      outer[r] = is_end_lane ? from[row_at(z, top + r) + outer_x] : 0.0f;
    }
    const Cells<width> above = load(z, top - 1), below = load(z, top + patch_rows);

    Cells<width> next[patch_rows];
#pragma unroll
    for (int r = 0; r < patch_rows; ++r) {
      const int y = top + r;
      const bool is_inner = y > 0 && y < box.rows - 1 && z > 0 && z < box.planes - 1;
      float left = __shfl_up_sync(all_lanes, here[r].at[width - 1], 1);
      float right = __shfl_down_sync(all_lanes, here[r].at[0], 1);
      if (lane == 0) left = outer[r];
      if (lane == warp_size - 1) right = outer[r];
#pragma unroll
      for (int c = 0; c < width; ++c) {
        const float u = here[r].at[c];
        const float around = (c > 0 ? here[r].at[c - 1] : left) +
                             (c < width - 1 ? here[r].at[c + 1] : right) +
                             (r > 0 ? here[r - 1].at[c] : above.at[c]) +
                             (r < patch_rows - 1 ? here[r + 1].at[c] : below.at[c]) +
                             behind[r].at[c] + ahead[r].at[c];
        const bool changes = is_inner && x + c > 0 && x + c < box.cols - 1;
        next[r].at[c] = changes ? u + rate * (around - 6 * u) : u;
      }
    }

#pragma unroll
    for (int r = 0; r < patch_rows; ++r) {
      if (x < box.cols && top + r < box.rows)
        *reinterpret_cast<Cells<width>*>(to + row_at(z, top + r) + x) = next[r];
      behind[r] = here[r];
      here[r] = ahead[r];
    }
  }
}

int blocks_for(int cells, int per_block) { return (cells + per_block - 1) / per_block; }

template <int width>
void step(const float* from, float* to, Box box) {
  const dim3 grid(blocks_for(box.cols, warp_size * width), blocks_for(box.rows, warps * patch_rows),
                  blocks_for(box.planes, march));
  step_kernel<width><<<grid, dim3(warp_size, warps)>>>(from, to, box);
}

void diffuse(const float* in, float* out, float* spare, Box box, int steps) {
  const float* from = in;
  for (int left = steps; left > 0; --left) {
    float* to = left % 2 == 1 ? out : spare;
    if (box.cols % 4 == 0)
      step<4>(from, to, box);
    else
      step<1>(from, to, box);
    from = to;
  }
}
