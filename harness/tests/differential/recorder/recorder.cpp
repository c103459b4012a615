/// @file
/// Runs the kernels that record.py has assembled in the current folder, and writes `answers`.
/// While it has a GPU, it also compares many more cases than are kept, and prints what differs.
#include <cuda_runtime.h>

#include <fstream>
#include <iostream>
#include <stdexcept>

#include "tests/differential/cases.hpp"

namespace {

using namespace kata::differential;

constexpr std::size_t forms_per_module = 100;  // As in record.py.
constexpr int compared_random_cases = 32768;

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

std::vector<Case> run(cudaKernel_t kernel, std::vector<Case> cases) {
  const std::size_t bytes = cases.size() * sizeof(Case);
  void* on_device = nullptr;
  void* arguments[] = {static_cast<void*>(&on_device)};
  check(cudaMallocAsync(&on_device, bytes, nullptr));
  check(cudaMemcpy(on_device, cases.data(), bytes, cudaMemcpyHostToDevice));
  check(cudaLaunchKernel(static_cast<const void*>(kernel), cases.size(), 1, arguments, 0, nullptr));
  check(cudaMemcpy(cases.data(), on_device, bytes, cudaMemcpyDeviceToHost));
  check(cudaFreeAsync(on_device, nullptr));
  return cases;
}

}  // namespace

int main() {
  const std::vector<Form> forms = read_forms("forms");
  std::ofstream answers("answers", std::ios::binary);
  cudaLibrary_t module = nullptr;
  for (std::size_t index = 0; index < forms.size(); ++index) {
    if (index % forms_per_module == 0) {
      const std::string file = std::to_string(index) + ".cubin";
      check(cudaLibraryLoadFromFile(&module, file.c_str(), {}, {}, 0, {}, {}, 0));
    }
    cudaKernel_t kernel = nullptr;
    const std::string name = "form" + std::to_string(index % forms_per_module);
    check(cudaLibraryGetKernel(&kernel, module, name.c_str()));

    const Form& form = forms[index];
    for (const Case& one : run(kernel, make_cases(form, recorded_random_cases)))
      for (std::size_t slot = 0; slot < form.results.size(); ++slot)
        answers.write(reinterpret_cast<const char*>(&one.results[slot]),
                      operand_bytes(form.results[slot]));
    std::cout << find_disagreements(form, run(kernel, make_cases(form, compared_random_cases)));
  }
}
