// Development set: kernels on strings, documents and sequences.
#include <cooperative_groups.h>

#include "problems.cuh"

namespace cg = cooperative_groups;
using Byte = unsigned char;
using Wide = unsigned long long;

/// Letters about as common as in English, with spaces and a few line ends.
inline Byte prose(size_t i) {
  const unsigned r = scramble(i + 1);
  return r % 61 == 0 ? '\n' : "      eeeetttaaaooiinnsshhrrdlcumwfgypb"[r / 61 % 39];
}

__global__ void rot13(const Byte* in, Byte* out, int n) {
  for (int i = global_x(); i < n; i += gridDim.x * blockDim.x) {
    const int c = in[i];
    out[i] = c >= 'a' && c <= 'z' ? 'a' + (c - 'a' + 13) % 26 : c;
  }
}

void run_rot13() {
  constexpr int n = 20'000'000;
  Buffer<Byte> in(n + 3, prose), out(n);
  timed([&] { rot13<<<2048, 256>>>(in + 3, out, n); });
}

__constant__ char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

__global__ void base64(const Byte* in, char4* out) {
  const Byte* three = in + 3 * global_x();
  const int bits = three[0] << 16 | three[1] << 8 | three[2];
  out[global_x()] = make_char4(alphabet[bits >> 18], alphabet[bits >> 12 & 63],
                               alphabet[bits >> 6 & 63], alphabet[bits & 63]);
}

void run_base64() {
  constexpr int n = 1 << 21;
  Buffer<Byte> in(3 * n, scramble);
  Buffer<char4> out(n);
  timed([&] { base64<<<n / 256, 256>>>(in, out); });
}

__global__ void count_lines(const uint4* text, int n, int* lines) {
  int count = 0;
  for (int i = global_x(); i < n; i += gridDim.x * blockDim.x) {
    const uint4 v = text[i];
    const auto ends = [](unsigned word) { return __popc(__vcmpeq4(word, 0x0a0a0a0a)) / 8; };
    count += ends(v.x) + ends(v.y) + ends(v.z) + ends(v.w);
  }
  for (int gap = 16; gap > 0; gap /= 2) count += __shfl_down_sync(~0u, count, gap);
  if (threadIdx.x % 32 == 0) atomicAdd(lines, count);
}

void run_lines() {
  constexpr int n = 5 << 20;
  Buffer<Byte> text(16 * n, prose);
  Buffer<int> lines(1);
  const auto* quads = reinterpret_cast<const uint4*>(static_cast<Byte*>(text));
  timed([&] { count_lines<<<660, 256>>>(quads, n, lines); });
}

__global__ void find_word(const Byte* text, const Byte* word, int length, int* count, int* places) {
  for (int j = 0; j < length; ++j)
    if (text[global_x() + j] != word[j]) return;
  const auto finders = cg::coalesced_threads();
  int first = 0;
  if (finders.thread_rank() == 0) first = atomicAdd(count, finders.size());
  places[finders.shfl(first, 0) + finders.thread_rank()] = global_x();
}

void run_find() {
  constexpr int n = 1 << 23;
  Buffer<Byte> text(n + 4, prose), word(4, [](size_t i) { return " the"[i]; });
  Buffer<int> count(1), places(n);
  timed([&] {
    cudaMemsetAsync(count, 0, sizeof(int));
    find_word<<<n / 256, 256>>>(text, word, 4, count, places);
  });
}

__global__ void match_automaton(const Byte* text, int length, const unsigned short* moves,
                                int* matches) {
  int state = 0, count = 0;
  for (int j = 0; j < length; ++j) {
    state = moves[state * 128 + text[global_x() * length + j]];
    count += state % 50 == 0;
  }
  matches[global_x()] = count;
}

void run_automaton() {
  constexpr int n = 1 << 15, length = 250, states = 2000;
  Buffer<Byte> text(n * length, prose);
  Buffer<unsigned short> moves(states * 128, [](size_t i) { return scramble(i) % states; });
  Buffer<int> matches(n);
  timed([&] { match_automaton<<<n / 128, 128>>>(text, length, moves, matches); });
}

/// A lane has one letter of the read, and the warp sweeps the antidiagonals.
__global__ void smith_waterman(const Byte* reads, const Byte* genome, int window, int* scores) {
  const int lane = threadIdx.x % 32, pair = global_x() / 32, letter = reads[global_x()];
  int own = 0, corner = 0, best = 0;
  for (int step = 0; step < window + 31; ++step) {
    int above = __shfl_up_sync(~0u, own, 1);
    if (lane == 0) above = 0;
    if (const int j = step - lane; j >= 0 && j < window) {
      const int match = genome[pair * window + j] == letter ? 2 : -1;
      own = max(max(corner + match, 0), max(above, own) - 2);
      best = max(best, own);
    }
    corner = above;
  }
  best = __reduce_max_sync(~0u, best);
  if (lane == 0) scores[pair] = best;
}

void run_alignments() {
  constexpr int n = 6000, window = 120;
  Buffer<Byte> reads(32 * n, [](size_t i) { return scramble(~i) % 4; });
  Buffer<Byte> genome(n * window, [](size_t i) { return scramble(i) % 4; });
  Buffer<int> scores(n);
  timed([&] { smith_waterman<<<n / 4, 128>>>(reads, genome, window, scores); });
}

/// Each thread of a block keeps the least of its own hash over one document's shingles.
__global__ void minhash(const unsigned* shingles, const int* starts, Wide* signatures) {
  const Wide factor = scramble(threadIdx.x + 1) * 0x2545f4914f6cdd1dull | 1;
  Wide least = ~0ull;
  for (int i = starts[blockIdx.x]; i < starts[blockIdx.x + 1]; ++i) {
    const Wide mixed = (shingles[i] + 1ull) * factor;
    least = min(least, (mixed ^ mixed >> 29) * 0x9e3779b97f4a7c15ull);
  }
  signatures[global_x()] = least;
}

void run_minhash() {
  constexpr int n = 2000;
  int total = 0;
  Buffer<int> starts(n + 1, [&](size_t i) { return total += int(25 / (uniform(i) + 0.01f)); });
  Buffer<unsigned> shingles(total, scramble);
  Buffer<Wide> signatures(n * 128);
  timed([&] { minhash<<<n, 128>>>(shingles, starts, signatures); });
}

__global__ void move_to_front(const Byte* in, Byte* out, int length) {
  const int n = gridDim.x * blockDim.x;
  Byte order[32];
  for (int i = 0; i < 32; ++i) order[i] = i;
  for (int j = 0; j < length; ++j) {
    const Byte letter = in[j * n + global_x()] % 32;
    Byte held = order[0];
    int place = 0;
    while (held != letter && place < 31) {
      const Byte next = order[++place];
      order[place] = held;
      held = next;
    }
    order[0] = letter;
    out[j * n + global_x()] = place;
  }
}

void run_front() {
  constexpr int n = 1 << 14, length = 96;
  Buffer<Byte> in(n * length, prose), out(n * length);
  timed([&] { move_to_front<<<n / 64, 64>>>(in, out, length); });
}

__global__ void trigram_counts(const Byte* text, int* counts) {
  const Byte* at = text + global_x();
  atomicAdd(&counts[at[0] % 32 * 1024 + at[1] % 32 * 32 + at[2] % 32], 1);
}

void run_trigrams() {
  constexpr int n = 3 << 20;
  Buffer<Byte> text(n + 2, prose);
  Buffer<int> counts(1 << 15);
  timed([&] { trigram_counts<<<n / 1024, 1024>>>(text, counts); });
}

/// The forward pass of a hidden Markov tagger with 48 tags, in logarithms.
__global__ void tag_sentences(const Byte* text, int length, const float* moves, const float* emits,
                              float* out) {
  __shared__ float belief[2][48];
  const int tag = threadIdx.x;
  belief[0][tag] = 0;
  for (int j = 0; j < length; ++j) {
    __syncthreads();
    float sum = 0;
    for (int from = 0; from < 48; ++from) sum += expf(belief[j & 1][from] - moves[from * 48 + tag]);
    belief[~j & 1][tag] = logf(sum / 48) - emits[text[blockIdx.x * length + j] * 48 + tag];
  }
  out[global_x()] = belief[length & 1][tag];
}

void run_tagger() {
  constexpr int n = 400, length = 30;
  Buffer<Byte> text(n * length, prose);
  Buffer<float> moves(48 * 48, uniform), emits(128 * 48, uniform), out(n * 48);
  timed([&] { tag_sentences<<<n, 48>>>(text, length, moves, emits, out); });
}

/// Sorts each page's 256 words of eight letters by odd-even exchanges.
__global__ void sort_words(const Wide* in, Wide* out) {
  __shared__ Wide words[256];
  for (int i = threadIdx.x; i < 256; i += 128) words[i] = in[blockIdx.x * 256 + i];
  for (int round = 0; round < 256; ++round) {
    __syncthreads();
    if (const int i = 2 * threadIdx.x + round % 2; i < 255 && words[i] > words[i + 1]) {
      const Wide larger = words[i];
      words[i] = words[i + 1];
      words[i + 1] = larger;
    }
  }
  __syncthreads();
  for (int i = threadIdx.x; i < 256; i += 128) out[blockIdx.x * 256 + i] = words[i];
}

void run_words() {
  constexpr int pages = 700;
  Buffer<Wide> out(pages * 256), in(pages * 256, [](size_t i) {
    Wide word = 0;
    for (int j = 0; j < 8; ++j) word = word << 8 | prose(8 * i + j);
    return word;
  });
  timed([&] { sort_words<<<pages, 128>>>(in, out); });
}

__global__ void file_entropies(const uchar4* files, int quads, double* bits) {
  __shared__ int counts[256];
  __shared__ double terms[256];
  const int t = threadIdx.x;
  counts[t] = 0;
  __syncthreads();
  for (int i = t; i < quads; i += 256) {
    const uchar4 v = files[blockIdx.x * quads + i];
    atomicAdd(&counts[v.x], 1);
    atomicAdd(&counts[v.y], 1);
    atomicAdd(&counts[v.z], 1);
    atomicAdd(&counts[v.w], 1);
  }
  __syncthreads();
  const double share = counts[t] / (4.0 * quads);
  terms[t] = share > 0 ? -share * log2(share) : 0;
  for (int gap = 128; gap > 0; gap /= 2) {
    __syncthreads();
    if (t < gap) terms[t] += terms[t + gap];
  }
  if (t == 0) bits[blockIdx.x] = terms[0];
}

void run_entropies() {
  constexpr int n = 24, quads = 100'000;
  Buffer<uchar4> files(n * quads, [](size_t i) {
    return uchar4{prose(4 * i), prose(4 * i + 1), prose(4 * i + 2), prose(4 * i + 3)};
  });
  Buffer<double> bits(n);
  timed([&] { file_entropies<<<n, 256>>>(files, quads, bits); });
}

int main(int argc, char** argv) {
  return run_problems(argc, argv,
                      {{"rot13", run_rot13},
                       {"base64", run_base64},
                       {"count_lines", run_lines},
                       {"find_word", run_find},
                       {"match_automaton", run_automaton},
                       {"smith_waterman", run_alignments},
                       {"minhash", run_minhash},
                       {"move_to_front", run_front},
                       {"trigram_counts", run_trigrams},
                       {"tag_sentences", run_tagger},
                       {"sort_words", run_words},
                       {"file_entropies", run_entropies}});
}
