// Hands CUDA calls to the judge, and holds those that nvcc's generated code makes.

#include "runner/cuda_calls.hpp"

#include <cuda_runtime_api.h>

#include <cstdio>
#include <memory>
#include <mutex>
#include <set>
#include <utility>

#include "runner/judge_link.hpp"

using kata::runner::ask;
using kata::wire::Message;
using kata::wire::Request;
using kata::wire::Symbol;

namespace {

/// What stood between `<<<` and `>>>`. These nest, since an argument may itself launch a kernel.
struct Chevrons {
  dim3 grid, block;
  std::size_t shared;
  cudaStream_t stream;
  kata::events::HostStack where;
  Chevrons* outer;
};

// Plain pointers, as a thread's objects are destroyed before static destructors run.
thread_local Chevrons* innermost = nullptr;
thread_local Chevrons* launching = nullptr;

Message call_api(int function, std::initializer_list<kata::runner::Bytes> arguments) {
  std::fflush(stdout);  // What the host has printed comes before what a kernel will.
  Message details;
  details.put(function);
  for (const auto& [first, count] : arguments) details.put_bytes(first, count);
  const std::unique_ptr<Chevrons> chevrons(std::exchange(launching, nullptr));
  return ask(Request::api, details, chevrons ? chevrons->where : kata::runner::frames());
}

void* add_symbol(const Symbol& symbol, const char* name) {
  return ask(Request::add_symbol, Message().put(symbol).put_text(name), {}).take<void*>();
}

std::uint64_t number(const void* pointer) { return reinterpret_cast<std::uint64_t>(pointer); }

}  // namespace

void kata::runner::forward(int function, std::initializer_list<Bytes> arguments, Bytes result) {
  call_api(function, arguments).take_bytes(result.first, result.count);
}

const char* kata::runner::forward_for_text(int function, std::initializer_list<Bytes> arguments) {
  static std::mutex mutex;
  static auto& texts = *new std::set<std::string>();
  std::string text = call_api(function, arguments).take_text();
  const std::lock_guard lock(mutex);
  return texts.insert(std::move(text)).first->c_str();
}

extern "C" {

void* __cudaRegisterFatBinary(const char* const* wrapper) {
  struct Header {
    std::uint32_t magic;
    std::uint16_t version, bytes;
    std::uint64_t body_bytes;
  };
  const char* fatbin = wrapper[1];
  const auto* header = reinterpret_cast<const Header*>(fatbin);
  const std::string_view whole(fatbin, header->bytes + header->body_bytes);
  return ask(Request::add_binary, Message().put_text(whole), {}).take<void*>();
}

void __cudaRegisterFatBinaryEnd(void* binary) {
  ask(Request::end_binary, Message().put(binary), {});
}

void __cudaUnregisterFatBinary(void*) {}

void __cudaRegisterFunction(void* binary, const void* stub, const char*, const char* name, int,
                            uint3*, uint3*, dim3*, dim3*, int*) {
  add_symbol({Symbol::kernel, number(binary), number(stub)}, name);
}

void __cudaRegisterVar(void* binary, const void* shadow, const char*, const char* name,
                       int external, size_t bytes, int constant, int) {
  add_symbol({Symbol::variable, number(binary), number(shadow), bytes, external, constant}, name);
}

void __cudaRegisterManagedVar(void* binary, void** pointer, const char*, const char* name,
                              int external, size_t bytes, int constant, int) {
  *pointer = add_symbol({Symbol::managed, number(binary), 0, bytes, external, constant}, name);
}

char __cudaInitModule(void* binary) {
  ask(Request::load_binary, Message().put(binary));
  return 1;
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared, cudaStream_t stream) {
  innermost = new Chevrons{grid, block, shared, stream, kata::runner::frames(), innermost};
  return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared,
                                       cudaStream_t* stream) {
  if (innermost == nullptr) return ask(Request::unconfigured, {}).take<cudaError_t>();
  delete std::exchange(launching, std::exchange(innermost, innermost->outer));
  std::tie(*grid, *block, *shared, *stream) =
      std::tie(launching->grid, launching->block, launching->shared, launching->stream);
  return cudaSuccess;
}

/// A kernel's handle is its stub, so `__cudaLaunchKernel` is another name for cudaLaunchKernel.
cudaError_t __cudaGetKernel(const void** handle, const void* stub) {
  *handle = stub;
  return cudaSuccess;
}

/// The linker's stand-ins call this in place of each CUDA function that is not forwarded.
void kata_sim_unsupported(const char* name) { ask(Request::lacking, Message().put_text(name)); }

}  // extern "C"
