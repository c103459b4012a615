#include "judge/symbols.hpp"

#include <cuda_runtime_api.h>

#include <deque>
#include <map>

#include "judge/device.hpp"

extern "C" {
void** __cudaRegisterFatBinary(void*);
void __cudaRegisterFatBinaryEnd(void**);
void __cudaRegisterFunction(void**, const void*, const char*, const char*, int, uint3*, uint3*,
                            dim3*, dim3*, int*);
void __cudaRegisterVar(void**, const void*, const char*, const char*, int, size_t, int, int);
void __cudaRegisterManagedVar(void**, void**, const char*, const char*, int, size_t, int, int);
char __cudaInitModule(void**);
cudaError_t __cudaPopCallConfiguration(dim3*, dim3*, size_t*, cudaStream_t*);
}

namespace kata::judge {
namespace {

struct Fatbin {
  std::string bytes;
  struct {
    std::uint32_t magic = 0x466243B1, version = 1;
    const char* fatbin = nullptr;
    const void* unused = nullptr;
  } wrapper;
  void** handle = nullptr;
};

struct Named {
  std::string name;
  void* key = nullptr;
};

// The runtime keeps pointers into these, even while the process ends.
std::deque<Fatbin>& fatbins = *new std::deque<Fatbin>();
std::deque<Named>& names = *new std::deque<Named>();
std::map<std::uint64_t, const Named*> by_address;

std::size_t add_binary(const std::string& bytes) {
  for (std::size_t number = 0; number < fatbins.size(); ++number)
    if (fatbins[number].bytes == bytes && device::reuse_binary(fatbins[number].handle))
      return number;
  wire::Message header;
  header.bytes = bytes.substr(0, 16);
  const std::uint64_t header_bytes = header.take<std::uint64_t>() >> 48;
  if (header_bytes > bytes.size() || header.take<std::uint64_t>() != bytes.size() - header_bytes)
    throw wire::Garbled();
  Fatbin& fatbin = fatbins.emplace_back(Fatbin{bytes});
  fatbin.wrapper.fatbin = fatbin.bytes.data();
  fatbin.handle = __cudaRegisterFatBinary(&fatbin.wrapper);
  return fatbins.size() - 1;
}

void** binary_numbered(std::uint64_t number) {
  if (number >= fatbins.size()) throw wire::Garbled();
  return fatbins[number].handle;
}

void* add_symbol(wire::Message& details) {
  const auto symbol = details.take<wire::Symbol>();
  Named& named = names.emplace_back(Named{details.take_text()});
  const char* name = named.name.c_str();
  void** binary = binary_numbered(symbol.binary);
  if (symbol.kind == wire::Symbol::managed) {
    __cudaRegisterManagedVar(binary, &named.key, name, name, symbol.external, symbol.bytes,
                             symbol.constant, 0);
    void* exposed = device::expose_managed(&named.key, symbol.bytes);
    by_address[reinterpret_cast<std::uint64_t>(exposed)] = &named;
    return exposed;
  }
  // On a GPU the judge has kernels too, whose places the answer must not take.
  named.key = device::is_gpu() ? &named : reinterpret_cast<void*>(symbol.address);
  by_address[symbol.address] = &named;
  if (symbol.kind == wire::Symbol::kernel)
    __cudaRegisterFunction(binary, named.key, name, name, -1, {}, {}, {}, {}, {});
  else
    __cudaRegisterVar(binary, named.key, name, name, symbol.external, symbol.bytes, symbol.constant,
                      0);
  return nullptr;
}

void load_binary(void** binary) {
  __cudaInitModule(binary);
  device::after_call("__cudaInitModule");
}

cudaError_t launch_unconfigured() {
  dim3 grid, block;
  std::size_t shared = 0;
  cudaStream_t stream = nullptr;
  return __cudaPopCallConfiguration(&grid, &block, &shared, &stream);
}

}  // namespace

void serve_generated_code(wire::Request request, wire::Message& details, wire::Message& outcome) {
  using wire::Request;
  if (request == Request::add_binary)
    outcome.put(add_binary(details.take_text()));
  else if (request == Request::add_symbol)
    outcome.put(add_symbol(details));
  else if (request == Request::end_binary)
    __cudaRegisterFatBinaryEnd(binary_numbered(details.take<std::uint64_t>()));
  else if (request == Request::load_binary)
    load_binary(binary_numbered(details.take<std::uint64_t>()));
  else if (request == Request::unconfigured)
    outcome.put(launch_unconfigured());
  else
    throw wire::Garbled();
}

const void* symbol_for(std::uint64_t address) {
  if (const auto found = by_address.find(address); found != by_address.end())
    return found->second->key;
  return device::is_gpu() ? nullptr : reinterpret_cast<const void*>(address);
}

}  // namespace kata::judge
