// expect: clean
// All-pairs spring forces written to a buffer allocated in bytes.
#include <cuda_runtime.h>
#include <cstdio>

constexpr int BODIES = 96;

__global__ void spring_forces(const double* pos, double* force, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  double pull = 0;
  for (int j = 0; j < n; j++) pull += 0.5 * (pos[j] - pos[i]);
  force[i] = pull;
}

int main() {
  double pos[BODIES], force[BODIES] = {};
  for (int i = 0; i < BODIES; i++) pos[i] = i * 7 % 23;
  double *d_pos, *d_force;
  cudaMalloc(&d_pos, BODIES * sizeof(double));
  cudaMalloc(&d_force, BODIES * sizeof(double));
  cudaMemcpy(d_pos, pos, sizeof pos, cudaMemcpyHostToDevice);
  spring_forces<<<(BODIES + 63) / 64, 64>>>(d_pos, d_force, BODIES);
  cudaMemcpy(force, d_force, sizeof force, cudaMemcpyDeviceToHost);
  int wrong = 0;
  for (int i = 0; i < BODIES; i++) {
    double want = 0;
    for (int j = 0; j < BODIES; j++) want += 0.5 * (pos[j] - pos[i]);
    wrong += force[i] != want;
  }
  cudaFree(d_pos);
  cudaFree(d_force);
  puts(wrong ? "wrong" : "ok");
  return wrong ? 1 : 0;
}
