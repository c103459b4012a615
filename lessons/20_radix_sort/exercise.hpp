/// @file
/// The contract of lesson 20.
#pragma once

/// Two arrays of one length. Each value belongs to the key with the same index.
struct Pairs {
  unsigned* keys;
  unsigned* values;  ///< Null if there are only keys.
};

/// Sorts `data` by key, from small to large. Pairs with equal keys stay in their order.
///
/// All pointers are device memory, aligned as cudaMalloc aligns it. The function may allocate
/// more scratch memory, and may return before its kernels have finished.
///
/// @param data  n pairs, whose keys use all 32 bits. The result is left here.
/// @param spare  Room for n more, to use as you like. It has values if `data` has.
/// @param n  From 1 to 2^28.
void radix_sort(Pairs data, Pairs spare, int n);
