// Prints a digest of what each of compute capability 9.0's instructions and layouts gives, and
// hopper.txt is what an H100 printed. With the argument `rules` it tries calls that must be
// refused, as in hopper_rules.txt. With `words` it prints every word, to show where a digest
// differs.
#include "hopper/copies.cuh"
#include "hopper/products.cuh"
#include "hopper/rules.cuh"
#include "hopper/threads.cuh"

int main(int argc, char** argv) {
  const int mode = chosen_mistake(argc, argv, {"rules", "words"});
  prints_words = mode == 2;
  if (mode == 1) {
    try_rules();
    return 0;
  }
  try_threads();
  try_copies();
  try_products();
}
