// Each kernel has one thing for the profile to point out.
__global__ void sparse(float* out, int n) {
  const int t = threadIdx.x;
  if (t % 4 == 0) {
    out[t] += out[t + 32];
  }
  if (n < 0) {
    atomicAdd(out, 1.0f);
  }
}

__global__ void indexed(float* out, int n) {
  float table[64];
  for (int i = 0; i < n; ++i) {
    table[i] = i;
  }
  out[threadIdx.x] = table[threadIdx.x % n];
}

// Two blocks of this size leave each thread 32 registers.
__global__ void __launch_bounds__(1024, 2) crowded(float* out, int n) {
  float held[48];
#pragma unroll
  for (int i = 0; i < 48; ++i) held[i] = out[i + threadIdx.x];
  for (int round = 0; round < n; ++round) {
#pragma unroll
    for (int i = 0; i < 48; ++i) held[i] = held[i] * held[(i + 1) % 48] + 1;
  }
#pragma unroll
  for (int i = 0; i < 48; ++i) out[i] = held[i];
}

int main() {
  float* out = nullptr;
  cudaMalloc(&out, 64 * sizeof(float));
  cudaMemset(out, 0, 64 * sizeof(float));
  sparse<<<1, 32>>>(out, 1);
  crowded<<<1, 1>>>(out, 2);
  indexed<<<1, 32>>>(out, 40);
  cudaDeviceSynchronize();
}
