/// @file
/// The contract of lesson 28: one step of GPT-2, in three parts.
///
/// Every pointer is to device memory, aligned to 16 bytes. Matrices are dense and row-major, with a
/// row for each output. Weights are bfloat16; all arithmetic, and all else, is float. Outputs
/// arrive holding garbage. Each function may return before its kernels have finished.
#pragma once

#include <cuda_bf16.h>

using Weight = __nv_bfloat16;

constexpr int head_size = 64;
constexpr int max_heads = 25;      ///< As in the largest GPT-2. The smallest has 12.
constexpr int max_length = 1024;   ///< Of the text, in tokens.
constexpr int max_rows = 1 << 16;  ///< Of a matrix, and so of the vocabulary.
constexpr int max_layers = 48;
constexpr float epsilon = 1e-5f;  ///< Of layer normalisation, as in lesson 25.

/// A matrix and a bias with one element for each of its rows; or a layer norm's two vectors.
struct Affine {
  const Weight *weight, *bias;
};

struct Layer {
  Affine attention_norm;  ///< width
  Affine qkv;             ///< 3 width × width: the query's rows, then the key's, then the value's.
  Affine project;         ///< width × width
  Affine mlp_norm;        ///< width
  Affine expand;          ///< 4 width × width
  Affine contract;        ///< width × 4 width
  /// max_length × 2 width: for each position its key, and then its value.
  float* cache;
};

/// The struct itself is on the host. Pass a kernel only the members that it needs.
struct Gpt2 {
  int layers, heads, vocabulary;
  int width;                ///< heads × head_size
  const Weight* tokens;     ///< vocabulary × width
  const Weight* positions;  ///< max_length × width
  Affine final_norm;        ///< width
  float* scratch;           ///< scratch_widths × width floats of garbage, to use as you like.
  Layer layer[max_layers];
};

constexpr int scratch_widths = 64;

/// Part 1: y = matrix.weight x + matrix.bias.
///
/// @param matrix   rows × columns. Its bias may be null, which stands for zeros.
/// @param x        One float for each column.
/// @param y        One float for each row.
/// @param rows     From 1 to max_rows.
/// @param columns  A multiple of 64, up to 4 × max_heads × head_size.
void linear(Affine matrix, const float* x, float* y, int rows, int columns);

/// Part 2: lesson 26's attention, for one query that sees all `length` positions.
///
/// Head h has elements 64 h to 64 h + 63 of the query, of each key and value, and of `out`.
///
/// @param query   width floats, where width is heads × head_size.
/// @param cache   length × 2 width: for each position its key, and then its value.
/// @param out     width floats.
/// @param heads   From 1 to max_heads.
/// @param length  From 1 to max_length.
void attend(const float* query, const float* cache, float* out, int heads, int length);

/// Part 3: reads one more token, and scores each token of the vocabulary as the next.
///
/// \verbatim
/// x = tokens[token] + positions[position]
/// for each layer:
///   query, key, value = qkv(attention_norm(x))
///   cache[position] = key, value
///   x += project(attend(query, cache[0] to cache[position]))
///   x += contract(gelu(expand(mlp_norm(x))))
/// logits = tokens × final_norm(x)
/// \endverbatim
///
/// gelu(a) is a / 2 × (1 + tanh(sqrt(2 / π) × (a + 0.044715 a³))).
///
/// @param model     Its caches hold the positions before this one, and garbage from there on.
/// @param token     From 0 to vocabulary - 1.
/// @param position  From 0 to max_length - 1.
/// @param logits    One float for each token of the vocabulary.
void gpt2_step(const Gpt2& model, int token, int position, float* logits);
