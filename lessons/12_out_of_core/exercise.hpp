/// @file
/// The contract of lesson 12.
#pragma once

#include <cstddef>

/// For each of several vectors w[v], finds the largest element of m w[v], using every visible GPU.
///
/// All three pointers are host memory, and the results must be in `maxima` when the function
/// returns. It frees whatever it allocates. Device 0 is current when it is called.
///
/// @param m  rows x cols, dense and row-major, in pinned memory. It has at most 2^32 floats.
/// @param w  vectors x cols, in ordinary memory: at most 2^24 floats. Like `m`, it holds finite
///           values.
/// @param maxima  `vectors` floats, in ordinary memory. It arrives holding garbage.
/// @param rows,cols  From 1 to 2^24 each.
/// @param vectors  From 1 to 1,024.
/// @param allowance  The most bytes that may be allocated at one time on each device. It is at
///                   least 4,096, and at least 16 times the size of `w`.
void streamed_maxima(const float* m, const float* w, float* maxima, int rows, int cols, int vectors,
                     std::size_t allowance);
