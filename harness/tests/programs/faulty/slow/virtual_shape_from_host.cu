// expect: host-pointer.kernel
// The object was made on the host, so its table of virtual functions is in host memory.
#include <cuda_runtime.h>
#include <cstdio>
#include <new>

struct Shape {
  __host__ __device__ virtual int area() const { return 0; }
};

struct Square : Shape {
  int side;
  __host__ __device__ Square(int side) : side(side) {}
  __host__ __device__ int area() const override { return side * side; }
};

__global__ void measure(const Shape* shape, int* out) {
  *out = shape->area();  // <- here
}

int main() {
  Square* d_square;
  int *d_area, area = 0;
  cudaMalloc(&d_square, sizeof(Square));
  cudaMalloc(&d_area, sizeof(int));
  Square square(6);
  cudaMemcpy(d_square, &square, sizeof square, cudaMemcpyHostToDevice);  // <- here
  measure<<<1, 1>>>(d_square, d_area);
  cudaMemcpy(&area, d_area, sizeof area, cudaMemcpyDeviceToHost);
  bool wrong = area != 36;
  puts(wrong ? "wrong" : "ok");
  return wrong ? 1 : 0;
}
