/// @file
/// The contract of lesson 23.
#pragma once

/// A directed graph, stored as lesson 21's matrix is. The edges that leave vertex v are those from
/// starts[v] up to, but not including, starts[v + 1].
struct Graph {
  const int* starts;   ///< vertices + 1 indices, which never fall: 0 first, and `edges` last.
  const int* targets;  ///< Where each edge leads. Two may be alike, and one may lead to its start.
  int vertices;        ///< From 1 to 2^22.
  int edges;           ///< From 1 to 2^26.
};

/// The level of a vertex to which no path leads.
constexpr int unreached = -1;

/// Finds each vertex's level: the fewest edges on a path from `source` to it.
///
/// All pointers are device memory, and kernels do the searching. The function may allocate scratch
/// memory, and may return before its kernels have finished.
///
/// @param graph  The graph.
/// @param source  A vertex. Its level is 0.
/// @param levels  An int for each vertex: its level, or `unreached`. It arrives holding garbage.
void breadth_first(Graph graph, int source, int* levels);
