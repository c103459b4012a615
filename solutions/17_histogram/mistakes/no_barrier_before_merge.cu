// expect: race
// A thread hands in its bin while slower warps are still adding to it.

// clang-format off
--- solution.cu
     atomicAdd(&own[bytes[i]], 1);
-  __syncthreads();  // A bin is complete only when every thread has finished.
