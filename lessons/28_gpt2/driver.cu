// The program that `kata generate` builds round your answer. It loads the weights, reads the
// prompt, and then feeds the model its own best guesses. `kata` turns text into tokens and back.
//
// driver WEIGHTS CHANNEL LAYERS HEADS VOCABULARY END_OF_TEXT NEW_TOKENS PROMPT_TOKEN...

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "exercise.hpp"

namespace {

void require(bool holds, const char* complaint) {
  if (holds) return;
  std::fprintf(stderr, "\nerror: %s\n", complaint);
  std::exit(1);
}

void require(cudaError_t status) { require(status == cudaSuccess, cudaGetErrorString(status)); }

template <class T>
T* allocate(size_t count) {
  T* array = nullptr;
  require(cudaMalloc(&array, count * sizeof(T)));
  return array;
}

/// Each tensor has an allocation of its own, so that the simulator sees an overrun of it.
const Weight* upload(std::FILE* file, size_t count) {
  std::vector<char> bytes(count * sizeof(Weight));
  require(std::fread(bytes.data(), bytes.size(), 1, file) == 1, "the weights could not be read");
  auto* tensor = allocate<Weight>(count);
  require(cudaMemcpy(tensor, bytes.data(), bytes.size(), cudaMemcpyHostToDevice));
  return tensor;
}

Gpt2 load(const char* path, int layers, int heads, int vocabulary) {
  std::FILE* file = std::fopen(path, "rb");
  require(file != nullptr, "the weights could not be opened");
  Gpt2 model = {layers, heads, vocabulary, heads * head_size};
  const size_t width = model.width;
  const auto affine = [&](size_t rows, size_t columns) {
    return Affine{upload(file, rows * columns), upload(file, rows)};
  };
  model.tokens = upload(file, vocabulary * width);
  model.positions = upload(file, max_length * width);
  model.final_norm = affine(width, 1);
  model.scratch = allocate<float>(scratch_widths * width);
  for (int i = 0; i < layers; ++i)
    model.layer[i] = {affine(width, 1),
                      affine(3 * width, width),
                      affine(width, width),
                      affine(width, 1),
                      affine(4 * width, width),
                      affine(width, 4 * width),
                      allocate<float>(width * 2 * max_length)};
  std::fclose(file);
  return model;
}

/// The card's nominal bytes a second.
float bandwidth() {
  int kilohertz = 0, bits = 0;
  require(cudaDeviceGetAttribute(&kilohertz, cudaDevAttrMemoryClockRate, 0));
  require(cudaDeviceGetAttribute(&bits, cudaDevAttrGlobalMemoryBusWidth, 0));
  return 2e3f * kilohertz * bits / 8;
}

/// Sent after each step.
struct Step {
  int next;  ///< The token that follows: the prompt's, or else the best.
  float logit, seconds, bandwidth;
};

}  // namespace

// The linker calls this in place of `main`, so an answer may keep a `main` of its own.
extern "C" int __wrap_main(int argc, char** argv) {  // NOLINT(bugprone-reserved-identifier)
  dup2(STDERR_FILENO, STDOUT_FILENO);  // What an answer prints is no part of the text.
  std::FILE* channel = std::fopen(argv[2], "wb");
  require(channel != nullptr, "the channel could not be opened");
  const Gpt2 model = load(argv[1], std::atoi(argv[3]), std::atoi(argv[4]), std::atoi(argv[5]));
  const int end_of_text = std::atoi(argv[6]);
  std::vector<int> text(argc - 8);
  std::transform(argv + 8, argv + argc, text.begin(), std::atoi);
  const int prompt = argc - 8, steps = prompt + std::atoi(argv[7]) - 1;

  std::vector<float> scores(model.vocabulary);
  auto* logits = allocate<float>(scores.size());
  const float peak = bandwidth();
  for (int position = 0; position < steps; ++position) {
    const auto start = std::chrono::steady_clock::now();
    gpt2_step(model, text[position], position, logits);
    require(cudaGetLastError());
    require(cudaDeviceSynchronize());
    const std::chrono::duration<float> taken = std::chrono::steady_clock::now() - start;

    require(
        cudaMemcpy(scores.data(), logits, scores.size() * sizeof(float), cudaMemcpyDeviceToHost));
    require(std::all_of(scores.begin(), scores.end(), [](float it) { return std::isfinite(it); }),
            "gpt2_step left a logit that is infinite or NaN");
    const bool is_new = position + 1 >= prompt;
    const auto best = std::max_element(scores.begin(), scores.end());
    if (is_new) text.push_back(static_cast<int>(best - scores.begin()));
    const Step step = {text[position + 1], scores[text[position + 1]], taken.count(), peak};
    std::fwrite(&step, sizeof step, 1, channel);
    std::fflush(channel);
    if (is_new && step.next == end_of_text) break;
  }
  return std::fclose(channel);
}
