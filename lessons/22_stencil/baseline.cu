// What lesson 22 is timed against.

/// The ceiling for one step: every cell read once, and written once.
void copy_cells(const float* in, float* out, size_t cells) {
  cudaMemcpyAsync(out, in, cells * sizeof(float), cudaMemcpyDeviceToDevice);
}
