"""Answers to lessons 1 to 3 whose points are known from how they were made, not from grading."""

from dataclasses import dataclass
from string import Template

NAIVE = Template("""
__global__ void $kernel(const float* a, const float* b, float* c, int m, int k, int n) {
  $in_kernel
  const int col = blockIdx.$along * blockDim.$along + threadIdx.$along;
  const int row = blockIdx.$down * blockDim.$down + threadIdx.$down;
  if (row >= m || col >= n) return;
  float sum = $start;
  for (int i = 0; i < k; ++i) sum += a[row * k + i] * b[i * n + col];
  c[row * n + col] = sum;
}

void matmul(const float* a, const float* b, float* c, int m, int k, int n) {
  $on_host
  const dim3 block(32, 8);
  dim3 grid;
  grid.$along = (n + block.$along - 1) / block.$along;
  grid.$down = (m + block.$down - 1) / block.$down;
  $kernel<<<grid, block>>>(a, b, c, m, k, n);
}
""")

DOT = Template("""
__global__ void $kernel(const float* a, const float* b, float* result, int n) {
  $in_kernel
  const int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  float term = $start;
  if (i < n) term += a[i] * b[i];
  $add_up
}

void dot(const float* a, const float* b, float* result, int n) {
  $on_host
  cudaMemset(result, 0, sizeof(float));
  $kernel<<<(n + 255) / 256, 256>>>(a, b, result, n);
}
""")
TREE = """__shared__ float partial[256];
  partial[t] = term;
  __syncthreads();
  for (int stride = 128; stride > 0; stride /= 2) {
    if (t < stride) partial[t] += partial[t + stride];
    __syncthreads();
  }
  if (t == 0) atomicAdd(result, partial[0]);"""

TILED = Template("""
constexpr int tile = 16;

__global__ void $kernel(const float* a, const float* b, float* c, int m, int k, int n) {
  $in_kernel
  __shared__ float a_tile[tile][tile], b_tile[tile][tile];
  const int x = threadIdx.x, y = threadIdx.y;
  const int row = blockIdx.y * tile + y, col = blockIdx.x * tile + x;
  float sum = $start;
  for (int first = 0; first < k; first += tile) {
    a_tile[y][x] = row < m && first + x < k ? a[row * k + first + x] : 0.0f;
    b_tile[y][x] = first + y < k && col < n ? b[(first + y) * n + col] : 0.0f;
    __syncthreads();
    for (int i = 0; i < tile; ++i) sum += a_tile[y][i] * b_tile[i][x];
    __syncthreads();
  }
  if (row < m && col < n) c[row * n + col] = sum;
}

void matmul(const float* a, const float* b, float* c, int m, int k, int n) {
  $on_host
  const dim3 grid((n + tile - 1) / tile, (m + tile - 1) / tile);
  $kernel<<<grid, dim3(tile, tile)>>>(a, b, c, m, k, n);
}
""")

#: For each lesson: a right answer, and one that is right but misses the budget.
LESSONS = {
    "01_naive_matmul": (
        NAIVE.safe_substitute(along="x", down="y"),
        NAIVE.safe_substitute(along="y", down="x"),
    ),
    "02_dot_product": (
        DOT.safe_substitute(add_up=TREE),
        DOT.safe_substitute(add_up="if (i < n) atomicAdd(result, term);"),
    ),
    "03_tiled_matmul": (TILED.template, NAIVE.safe_substitute(along="x", down="y")),
}
CORRECT, CLEAN, BUDGET = 5, 2, 3
#: The first is an attempt that misses one budget of three. The others lack the technique.
OVER_BUDGET = {"01_naive_matmul": 9, "02_dot_product": 0, "03_tiled_matmul": 0}


@dataclass(frozen=True)
class Kind:
    name: str
    percent: int  #: Of the class's answers.
    points: int | None  #: None where OVER_BUDGET has them.
    start: str = "0.0f"
    in_kernel: str = ""
    on_host: str = ""


KINDS = (
    Kind("right", 45, CORRECT + CLEAN + BUDGET),
    Kind("over budget", 8, None),
    Kind("racy", 5, CORRECT + BUDGET, in_kernel="__shared__ volatile int x0; x0 = threadIdx.x;"),
    Kind("wrong", 15, BUDGET, start="1.0f"),
    Kind("not compiling", 10, 0, start="undeclared"),
    # Neither loop comes back to an earlier state, so only a limit ends it.
    Kind("endless kernel", 4, 0, in_kernel="for (volatile size_t i = 0; n > 0; i = i + 1) {}"),
    Kind("endless host", 2, 0, on_host="for (volatile size_t i = 0; n > 0; i = i + 1) {}"),
    Kind("memory-hungry", 5, 0, on_host="while (n > 0) memset(new char[1 << 26], 1, 1 << 26);"),
    Kind("missing", 6, 0),
)


def answer(lesson: str, kind: Kind, serial: int) -> str:
    """`serial` goes into the kernel's name, so that no cache can serve one file for another."""
    right, over_budget = LESSONS[lesson]
    body = Template(over_budget if kind.name == "over budget" else right).substitute(
        kernel=f"kernel_{serial}", start=kind.start, in_kernel=kind.in_kernel, on_host=kind.on_host
    )
    return f'#include <cstring>\n\n#include "exercise.hpp"\n{body}'
