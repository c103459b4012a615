// expect: clean
// Host and device take turns on a managed struct that points to managed arrays, plus __managed__.
#include <iostream>

struct Problem {
  int n;
  float a;
  float *x, *y;
};

__managed__ int updates = 0;

__global__ void saxpy(const Problem* p) {
  int index = blockIdx.x * blockDim.x + threadIdx.x;
  int stride = blockDim.x * gridDim.x;
  for (int i = index; i < p->n; i += stride) {
    p->y[i] = p->a * p->x[i] + p->y[i];
    atomicAdd(&updates, 1);
  }
}

int main(void) {
  const int N = 777;
  Problem* p;
  cudaMallocManaged(&p, sizeof(Problem));
  cudaMallocManaged(&p->x, N * sizeof(float));
  cudaMallocManaged(&p->y, N * sizeof(float));
  p->n = N;
  p->a = 2.0f;
  for (int i = 0; i < N; i++) {
    p->x[i] = (float)i;
    p->y[i] = 0.0f;  // a host store of zero still counts as initialization
  }
  saxpy<<<2, 128>>>(p);
  cudaDeviceSynchronize();

  p->a = 0.5f;
  p->y[10] += 1.0f;
  updates += 1000;
  saxpy<<<3, 64>>>(p);
  cudaDeviceSynchronize();

  for (int i = 0; i < N; i++) {
    float want = 2.5f * i + (i == 10 ? 1.0f : 0.0f);
    if (p->y[i] != want) {
      std::cout << "y[" << i << "] is " << p->y[i] << ", expected " << want << "\n";
      return 1;
    }
  }
  if (updates != 2 * N + 1000) {
    std::cout << "updates is " << updates << "\n";
    return 1;
  }
  cudaFree(p->x);
  cudaFree(p->y);
  cudaFree(p);
  std::cout << "ok\n";
  return 0;
}
