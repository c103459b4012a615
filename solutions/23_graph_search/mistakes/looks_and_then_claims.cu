// expect: race
// Between one thread's look and its store, another can look too. Both then queue the vertex.

// clang-format off
--- solution.cu
-        if (atomicCAS(&levels[target], unreached, level + 1) == unreached)
-          queue[end + atomicAdd(&sizes[level + 1], 1)] = target;
+        if (levels[target] != unreached) continue;  // <- here
+        levels[target] = level + 1;
+        queue[end + atomicAdd(&sizes[level + 1], 1)] = target;
