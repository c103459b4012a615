// expect: uninitialized
// The blocks add their sums to whatever `result` held.

// clang-format off
--- solution.cu

   if (t == 0) atomicAdd(result, partial[0]);  // <- here
 }

 void dot(const float* a, const float* b, float* result, int n) {
-  cudaMemset(result, 0, sizeof(float));  // Done before the kernel starts: they share a stream.
   const int blocks = std::min((n + block_size - 1) / block_size, most_blocks);
