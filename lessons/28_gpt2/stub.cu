// Lesson 28: one step of GPT-2. Each part is built from lessons that you have passed.
//
// 1. linear: a bfloat16 matrix times a vector.
// 2. attend: one query against the cache.
// 3. gpt2_step: those two, with layer norms between them. exercise.hpp has the recipe.
//
// Budget: each weight is loaded once, coalesced, and a step makes at most 8 launches a layer and
// 3 more. Check your answer with `kata check 28`; if you are stuck, `kata hint`.
// Then: kata generate "Once upon a time"

#include <cfloat>

#include "exercise.hpp"

/// GPT-2's activation: close to 0 for a negative `a`, and close to `a` for a positive one.
__device__ float gelu(float a) {
  return 0.5f * a * (1.0f + tanhf(0.7978845608f * (a + 0.044715f * a * a * a)));
}

void linear(Affine matrix, const float* x, float* y, int rows, int columns) {
  // TODO: a warp for each row, as in lesson 27.
}

void attend(const float* query, const float* cache, float* out, int heads, int length) {
  // TODO: a block for each head. There is only one query, so its scores fit in shared memory.
}

void gpt2_step(const Gpt2& model, int token, int position, float* logits) {
  // TODO: first make it right, with a launch for each operation. Then fuse the smallest.
}
