/// @file
/// The contract of lesson 26.
#pragma once

constexpr int head_size = 64;  ///< Floats in one query, key or value.

/// Causal attention. In each head, query i scores the keys 0 to i, and no later ones, by
/// q[i] · k[j] / 8. out[i] is the sum of the values v[j], weighted by the softmax of those scores.
///
/// All pointers are device memory, aligned as cudaMalloc aligns it. Scores lie within ±10⁶. The
/// function may allocate scratch memory, and may return before its kernels have finished.
///
/// @param q,k,v   heads × length × head_size each, dense and row-major.
/// @param out     The same shape. It arrives holding garbage, and overlaps no input.
/// @param heads   From 1 to 1,024.
/// @param length  From 1 to 16,384.
void attention(const float* q, const float* k, const float* v, float* out, int heads, int length);
