// expect: over-budget
// Two streams, but the host waits for each kernel before it queues the next copy.

// clang-format off
--- solution.cu

-  // Nothing here waits. A stream's own order keeps each copy behind the kernel that read the chunk.
   for (int top = 0, turn = 0; top < rows; top += chunk_rows, ++turn) {
@@
     raise_maxima(worker.chunk, worker.w, worker.maxima, height, cols, vectors, worker.stream);
+    cudaStreamSynchronize(worker.stream);
   }
