// Prints what a warp's collective, atomic and tensor instructions and the maths library compute.
// A line is "name: values" in hexadecimal. A name that starts with ~f16, ~f32 or ~f64 marks results
// that may differ in their last places; all others must match the recording exactly.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "program/atomics.cuh"
#include "program/maths.cuh"
#include "program/tensor.cuh"
#include "program/warp.cuh"

int main() {
  print_warp_instructions();
  print_atomics();
  print_maths();
  print_tensor_instructions();
}
