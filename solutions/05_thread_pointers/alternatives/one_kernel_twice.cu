// One kernel serves both passes: it blurs rows and writes the result transposed, so running it
// twice blurs both ways and turns the image back. It uses indices and never moves a pointer.
#include "exercise.hpp"

constexpr int side = 16;

__constant__ float kernel_weights[taps];

__global__ void blur_and_transpose(const float* in, float* out, int width, int height) {
  extern __shared__ float strip[];  // side rows of side + 2 * radius pixels.
  const int length = side + 2 * radius;
  const int left = blockIdx.x * side, top = blockIdx.y * side;

  for (int cell = threadIdx.x; cell < side * length; cell += blockDim.x) {
    const int y = top + cell / length, x = left + cell % length - radius;
    strip[cell] = y < height && x >= 0 && x < width ? in[y * width + x] : 0.0f;
  }
  __syncthreads();  // The strip is complete.

  const int row = threadIdx.x / side, col = threadIdx.x % side;
  if (top + row >= height || left + col >= width) return;
  float sum = 0.0f;
  for (int t = taps - 1; t >= 0; --t) sum += kernel_weights[t] * strip[row * length + col + t];
  out[(left + col) * height + top + row] = sum;
}

static void pass(const float* in, float* out, int width, int height) {
  const dim3 grid((width + side - 1) / side, (height + side - 1) / side);
  const size_t bytes = side * (side + 2 * radius) * sizeof(float);
  blur_and_transpose<<<grid, side * side, bytes>>>(in, out, width, height);
}

void blur(const float* image, float* scratch, float* out, int width, int height,
          const float* filter) {
  cudaMemcpyToSymbol(kernel_weights, filter, sizeof kernel_weights);
  pass(image, scratch, width, height);
  pass(scratch, out, height, width);
}
