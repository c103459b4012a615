// expect: race
// A device's two streams use one buffer, so the next copy overwrites rows that a kernel is still
// reading.

// clang-format off
--- solution.cu

-/// A stream, and memory that only that stream touches. So no worker ever waits for another.
 struct Worker {
@@
     cudaStreamCreate(&worker.stream);
-    cudaMallocAsync(&worker.chunk, chunk_rows * row_bytes, worker.stream);
+    cudaMalloc(&worker.chunk, chunk_rows * row_bytes);
     cudaMallocAsync(&worker.w, vectors * row_bytes, worker.stream);
@@

-  // Nothing here waits. A stream's own order keeps each copy behind the kernel that read the chunk.
   for (int top = 0, turn = 0; top < rows; top += chunk_rows, ++turn) {
@@
     cudaSetDevice(worker.device);
-    cudaMemcpyAsync(worker.chunk, source, height * row_bytes, cudaMemcpyHostToDevice,
-                    worker.stream);
-    raise_maxima(worker.chunk, worker.w, worker.maxima, height, cols, vectors, worker.stream);
+    float* chunk = workers[worker.device].chunk;
+    cudaMemcpyAsync(chunk, source, height * row_bytes, cudaMemcpyHostToDevice, worker.stream);
+    raise_maxima(chunk, worker.w, worker.maxima, height, cols, vectors, worker.stream);
   }
