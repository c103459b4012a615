// expect: out-of-bounds
// The filter has five taps, and the constant array room for four.
__constant__ float filter[4];

int main() {
  const float taps[5] = {1, 4, 6, 4, 1};
  cudaMemcpyToSymbol(filter, taps, sizeof taps);  // <- here
}
