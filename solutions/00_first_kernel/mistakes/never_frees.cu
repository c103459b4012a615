// expect: over-budget
// The answer is right, but every call leaks two arrays. A loop that calls it will fill the device.

// clang-format off
--- solution.cu

-  cudaFree(device_x);  // Freeing a null pointer does nothing.
-  cudaFree(device_y);
   return status;
