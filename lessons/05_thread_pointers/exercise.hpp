/// @file
/// Lesson 5: a separable blur, by rows and then by columns.
#pragma once

constexpr int radius = 8;             ///< How far the filter reaches to each side, in pixels.
constexpr int taps = 2 * radius + 1;  ///< The number of weights in the filter.

/// Blurs an image. With t from 0 to taps - 1, and every pixel outside the image taken as 0:
///
///     rows[y][x] = sum of filter[t] * image[y][x + t - radius]
///     out[y][x]  = sum of filter[t] * rows[y + t - radius][x]
///
/// The three device arrays are height × width, dense, row-major and aligned to 16 bytes.
///
/// @param image    Device memory.
/// @param scratch  Device memory holding garbage, for the result of the row pass. It is not judged.
/// @param out      Device memory. It arrives holding garbage.
/// @param width    From 1 to 32,768.
/// @param height   From 1 to 32,768.
/// @param filter   *Host* memory, `taps` weights. They need not be symmetric, and they change from
///                 call to call.
void blur(const float* image, float* scratch, float* out, int width, int height,
          const float* filter);
