// Fills a matrix as the forum's benchmark did, and as it meant to.
//
//   kata run lessons/09_cublas_row_major/zeros.cu

#include <cstdio>
#include <cstdlib>

int main() {
  constexpr int elements = 2000 * 3000;
  int as_written = 0, as_meant = 0;
  for (int i = 0; i < elements; ++i) {
    // NOLINTNEXTLINE(bugprone-integer-division): the mistake on show.
    const float divided_as_integers = std::rand() / RAND_MAX;
    const float divided_as_floats = std::rand() / static_cast<float>(RAND_MAX);
    if (divided_as_integers == 0) ++as_written;
    if (divided_as_floats == 0) ++as_meant;
  }
  std::printf("rand() / RAND_MAX:        %d zeros in %d\n", as_written, elements);
  std::printf("rand() / float(RAND_MAX): %d zeros in %d\n", as_meant, elements);
}
