// Pads the rows by 16 halves.
#include <cuda_runtime.h>
#include <mma.h>
#include <cstdio>

using namespace nvcuda;
constexpr int STRIDE = 32;

__global__ void square_ones(float* out) {
  __shared__ __align__(32) half tile[16 * STRIDE];
  for (int i = threadIdx.x; i < 16 * STRIDE; i += 32) tile[i] = __float2half(1.0f);
  __syncwarp();
  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> b;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> c;
  wmma::fill_fragment(c, 0.0f);
  wmma::load_matrix_sync(a, tile, STRIDE);
  wmma::load_matrix_sync(b, tile, STRIDE);
  wmma::mma_sync(c, a, b, c);
  wmma::store_matrix_sync(out, c, 16, wmma::mem_row_major);
}

int main() {
  float *d_out, out[256];
  cudaMalloc(&d_out, sizeof out);
  square_ones<<<1, 32>>>(d_out);
  cudaMemcpy(out, d_out, sizeof out, cudaMemcpyDeviceToHost);
  bool wrong = false;
  for (float v : out) wrong |= v != 16.0f;
  puts(wrong ? "wrong" : "ok");
  return wrong ? 1 : 0;
}
