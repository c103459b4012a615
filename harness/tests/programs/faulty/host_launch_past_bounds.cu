// expect: invalid-launch
// The block is larger than the kernel's __launch_bounds__ allows.
__global__ void __launch_bounds__(64) clear(int* out) { out[threadIdx.x] = 0; }

int main() {
  int* values;
  cudaMalloc(&values, 128 * sizeof(int));
  clear<<<1, 128>>>(values);  // <- here
  cudaFree(values);
}
