// Lesson 10, at the speed of memory for square matrices of side 4, 8, 16 and 32. Other shapes take
// the plain kernel. README.md has the steps, and what each bought.

#include "exercise.hpp"

constexpr int block_size = 128;

/// a: count x m x k; b: count x k x n; c: count x m x n. A thread for each element of c.
__global__ void any_shape_kernel(const float* a, const float* b, float* c, int m, int k, int n,
                                 int count) {
  const int element = blockIdx.x * blockDim.x + threadIdx.x;
  const int product = element / (m * n), row = element / n % m, col = element % n;
  if (product >= count) return;

  a += product * m * k;
  b += product * k * n;
  float sum = 0.0f;
  for (int i = 0; i < k; ++i) sum += a[row * k + i] * b[i * n + col];
  c[element] = sum;
}

__device__ void add_scaled(float4& sum, float factor, float4 quad) {
  sum.x += factor * quad.x;
  sum.y += factor * quad.y;
  sum.z += factor * quad.z;
  sum.w += factor * quad.w;
}

/// Each array is `quads` groups of four floats, which make up side x side matrices. A block takes
/// a run of whole products, and a thread computes one quad in each of `rows` rows of one of them.
template <int side, int rows>
__global__ void __launch_bounds__(block_size)
    square_kernel(const float4* a, const float4* b, float4* c, int quads) {
  constexpr int row_quads = side / 4, matrix_quads = side * row_quads;
  constexpr int team = matrix_quads / rows;  // The threads of one product.
  constexpr int block_quads = block_size * rows;
  static_assert(block_size % team == 0, "a block takes whole products");

  __shared__ float4 staged_a[block_quads], staged_b[block_quads];
  const int first = blockIdx.x * block_quads;
#pragma unroll
  for (int r = 0; r < rows; ++r) {
    // The last block repeats the last quad. With no branch, all these loads are in flight at once.
    const int slot = r * block_size + threadIdx.x, quad = min(first + slot, quads - 1);
    staged_a[slot] = a[quad];
    staged_b[slot] = b[quad];
  }
  __syncthreads();  // Below, threads read what the rest of their team staged.

  const int matrix = threadIdx.x / team * matrix_quads;
  if (first + matrix >= quads) return;
  const int col = threadIdx.x % row_quads;
  const int top_row = matrix + threadIdx.x % team - col;  // Its other rows lie `team` quads apart.

  float4 sums[rows] = {};
#pragma unroll
  for (int step = 0; step < row_quads; ++step) {
    const float4* from_b = &staged_b[matrix + 4 * step * row_quads + col];
#pragma unroll
    for (int r = 0; r < rows; ++r) {
      const float4 from_a = staged_a[top_row + r * team + step];
      add_scaled(sums[r], from_a.x, from_b[0]);
      add_scaled(sums[r], from_a.y, from_b[row_quads]);
      add_scaled(sums[r], from_a.z, from_b[2 * row_quads]);
      add_scaled(sums[r], from_a.w, from_b[3 * row_quads]);
    }
  }
#pragma unroll
  for (int r = 0; r < rows; ++r) c[first + top_row + r * team + col] = sums[r];
}

template <int side, int rows>
void launch_square(const float* a, const float* b, float* c, int count) {
  const int quads = count * side * side / 4;
  const int blocks = (quads + block_size * rows - 1) / (block_size * rows);
  square_kernel<side, rows><<<blocks, block_size>>>(reinterpret_cast<const float4*>(a),
                                                    reinterpret_cast<const float4*>(b),
                                                    reinterpret_cast<float4*>(c), quads);
}

void batched_matmul(const float* a, const float* b, float* c, int m, int k, int n, int count) {
  if (m == k && k == n) {
    if (n == 4) return launch_square<4, 1>(a, b, c, count);
    if (n == 8) return launch_square<8, 2>(a, b, c, count);
    if (n == 16) return launch_square<16, 4>(a, b, c, count);
    if (n == 32) return launch_square<32, 4>(a, b, c, count);
  }
  const int blocks = (count * m * n + block_size - 1) / block_size;
  any_shape_kernel<<<blocks, block_size>>>(a, b, c, m, k, n, count);
}
