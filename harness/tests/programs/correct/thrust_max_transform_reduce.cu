// expect: clean
// thrust::device_vector shared with a raw kernel, then max_element and transform_reduce.
#include <thrust/device_vector.h>
#include <thrust/extrema.h>
#include <thrust/host_vector.h>
#include <thrust/transform_reduce.h>
#include <cuda/std/functional>
#include <iostream>

struct Square {
  __host__ __device__ float operator()(float x) const { return x * x; }
};

__global__ void addShifted(const float* in, float* out, int n, float shift) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] += in[i] + shift;
}

int main() {
  const int n = 3000;
  thrust::host_vector<float> h(n);
  for (int i = 0; i < n; ++i) h[i] = (float)((i * 17) % 41);
  h[1234] = h[2500] = 70.0f;  // a tie: the first position must win

  thrust::device_vector<float> in = h;
  thrust::device_vector<float> out(n);  // value-initialized to zero
  addShifted<<<(n + 255) / 256, 256>>>(thrust::raw_pointer_cast(in.data()), out.data().get(), n,
                                       -20.0f);
  auto top = thrust::max_element(out.begin(), out.end());
  long position = top - out.begin();
  float value = *top;
  float squares =
      thrust::transform_reduce(out.begin(), out.end(), Square(), 0.0f, cuda::std::plus<float>());

  float wantSquares = 0.0f;
  long wantPosition = 0;
  for (int i = 0; i < n; ++i) {
    wantSquares += Square()(h[i] - 20.0f);
    if (h[i] > h[wantPosition]) wantPosition = i;
  }
  if (position != wantPosition || value != h[wantPosition] - 20.0f || squares != wantSquares) {
    std::cout << "max " << value << " at " << position << ", sum of squares " << squares << "\n";
    return 1;
  }
  std::cout << "ok\n";
  return 0;
}
