/// @file
/// What nvcc's generated code calls before main, to announce each file's kernels and variables.
#include "simulator/runtime/allocations.hpp"
#include "simulator/runtime/binaries.hpp"
#include "simulator/runtime/call.hpp"

using namespace kata::sim;
using namespace kata::sim::runtime;

extern "C" {

Binary* __cudaRegisterFatBinary(const void* wrapper) {
  const Call call(__func__);
  return &add_binary(wrapper);
}

/// With -rdc=true each file calls a function of its own name, which a device linker would write.
/// The object files that `kata` makes call this one instead.
void __cudaRegisterLinkedBinary(void (*announce)(Binary*), const void* wrapper, const void*,
                                void (*)(void*)) {
  const Call call(__func__);
  announce(&add_relocatable(wrapper));
}

void __cudaRegisterFatBinaryEnd(Binary*) {}

/// The binary stays, because static destructors may still launch its kernels.
void __cudaUnregisterFatBinary(Binary*) {}

void __cudaRegisterFunction(Binary* binary, const void* stub, const char*, const char* symbol, int,
                            uint3*, uint3*, dim3*, dim3*, int*) {
  const Call call(__func__);
  add_kernel(*binary, stub, symbol);
}

void __cudaRegisterVar(Binary* binary, const void* shadow, const char*, const char* symbol, int,
                       size_t, int, int) {
  const Call call(__func__);
  add_variable(*binary, shadow, symbol);
}

/// Host code reaches the variable through `*pointer`.
void __cudaRegisterManagedVar(Binary* binary, void** pointer, const char*, const char* symbol, int,
                              size_t size, int, int) {
  api("__managed__", [&] {
    Region& region = allocate(size, Region::Kind::managed);
    region.name = symbol;
    region.allocated_at.clear();
    binary->managed[symbol] = &region;
    *pointer = reinterpret_cast<void*>(region.address);
    add_variable(*binary, *pointer, symbol);
  });
}

/// Called before the host first uses a `__managed__` variable, which must have its value by then.
char __cudaInitModule(Binary* binary) {
  const Call call("__managed__");
  if (!binary->managed.empty()) binary->module(0);
  return 1;
}

}  // extern "C"
