#include "simulator/runtime/grid_runtime.hpp"

#include <cstring>
#include <string>

#include "simulator/runtime/devices.hpp"
#include "simulator/runtime/mistake.hpp"
#include "simulator/runtime/transfers.hpp"

namespace kata::sim::runtime {
namespace {

/// One call, with what its answer needs. A method returns the call's value, or throws Failure.
class Request {
 public:
  Request(DeviceCall& call, GridRuntime::State& state) : call_(call), state_(state) {}

  template <class T = std::uint64_t>
  [[nodiscard]] T at(std::size_t index) const {
    return static_cast<T>(call_.arguments.at(index));
  }
  /// Stores the result through the first argument.
  template <class T>
  std::uint64_t give(const T& value) {
    call_.store(at(0), std::as_bytes(std::span(&value, 1)));
    return cudaSuccess;
  }
  /// For a query that the host's function answers in the same way.
  template <class T, class... Parameters, class... Arguments>
  std::uint64_t ask(cudaError_t (*query)(T*, Parameters...), Arguments... arguments) {
    T value{};
    if (const cudaError_t error = query(&value, arguments...)) throw Failure{error};
    return give(value);
  }

  [[nodiscard]] Kernel kernel_at(std::uint64_t address) const {
    return kernel_named(*state_.binary, std::string(call_.symbol_at(address)));
  }
  /// A grid, a block and the shared bytes.
  [[nodiscard]] LaunchShape shape_from(std::size_t index) const {
    const auto word = [&](std::size_t offset) { return at<unsigned>(index + offset); };
    return {{word(0), word(1), word(2)}, {word(3), word(4), word(5)}, word(6)};
  }

  std::uint64_t prepare(std::size_t bytes, std::uint64_t kernel = 0,
                        const LaunchShape& shape = {}) {
    Region& buffer = simulator().memory().allocate(bytes, Region::Kind::heap);
    buffer.name = "the arguments of a launch";
    buffer.device = this_thread().device;
    state_.prepared[buffer.address] = {&buffer, kernel, shape};
    return buffer.address;
  }

  /// `configured` is given if the buffer was made without a configuration.
  std::uint64_t launch(std::uint64_t buffer, std::uint64_t stream,
                       std::optional<GridRuntime::Prepared> configured = {}) {
    const auto entry = state_.prepared.extract(buffer);
    check_argument(entry || (configured && buffer == 0), "parameterBuffer", 0);
    std::vector<std::byte> bytes;
    if (entry) {
      Region& region = *entry.mapped().buffer;
      bytes.assign(region.data, region.data + region.size);
      simulator().release(region);
    }
    const GridRuntime::Prepared& prepared = configured ? *configured : entry.mapped();
    const Kernel kernel = kernel_at(prepared.kernel);
    const std::vector<std::size_t>& offsets = kernel.info().parameter_offsets;
    bytes.resize(offsets.back());
    std::vector<void*> arguments;
    arguments.reserve(offsets.size());
    for (const std::size_t offset : offsets) arguments.push_back(bytes.data() + offset);
    return enqueue(stream, kernel_work(kernel, prepared.shape, arguments.data()));
  }

  /// A copy or fill runs later, so it cannot be given a thread's or a block's own memory.
  [[nodiscard]] Place place(std::size_t index, std::size_t pitch = 0) const {
    if (at(index) != 0 && simulator().memory().find(at(index)) == nullptr)
      misuse("private-memory").refuse(cudaErrorInvalidValue);
    return {reinterpret_cast<const void*>(at(index)), pitch};
  }

  std::uint64_t enqueue(std::uint64_t stream, Work work) {
    state_.children.enqueue(call_, stream, std::move(work));
    return cudaSuccess;
  }

  /// The address of a copy that kernels can read.
  static std::uint64_t text(const std::string& words) {
    struct Texts : std::map<std::pair<int, std::string>, std::uint64_t> {};
    std::uint64_t& address = global<Texts>()[{this_thread().device, words}];
    if (address != 0) return address;
    Region& region = simulator().memory().allocate(words.size() + 1, Region::Kind::variable);
    region.device = this_thread().device;
    std::memcpy(region.data, words.c_str(), region.size);
    region.states->fill(0, region.size, byte_defined);
    return address = region.address;
  }

  cudaError_t& last_error() { return state_.last_errors[{call_.block, call_.thread}]; }
  Children& children() { return state_.children; }
  DeviceCall& call() { return call_; }

 private:
  DeviceCall& call_;
  GridRuntime::State& state_;
};

using Value = std::uint64_t;

Value record_event(Request& r) {
  r.children().record(r.call(), r.at(0), r.at(1));
  return cudaSuccess;
}

Value count_resident_blocks(Request& r) {
  return r.give(resident_blocks(r.kernel_at(r.at(1)), r.at<unsigned>(2), r.at(3)));
}

// clang-format off
const std::map<std::string_view, Value (*)(Request&)>& answers() {
  static const auto& table = *new std::map<std::string_view, Value (*)(Request&)>{
    {"cudaGetParameterBufferV2", [](Request& r) {
       return r.prepare(r.kernel_at(r.at(0)).info().parameter_offsets.back(), r.at(0), r.shape_from(1));
     }},
    {"cudaLaunchDeviceV2", [](Request& r) { return r.launch(r.at(0), r.at(1)); }},
    {"cudaGetParameterBuffer", [](Request& r) { return r.prepare(r.at(1)); }},
    {"cudaLaunchDevice", [](Request& r) {
       return r.launch(r.at(1), r.at(9), {{nullptr, r.at(0), r.shape_from(2)}});
     }},

    {"cudaGetLastError", [](Request& r) -> Value { return std::exchange(r.last_error(), cudaSuccess); }},
    {"cudaPeekAtLastError", [](Request& r) -> Value { return r.last_error(); }},
    {"cudaGetErrorString", [](Request& r) { return Request::text(cudaGetErrorString(r.at<cudaError_t>(0))); }},
    {"cudaGetErrorName", [](Request& r) { return Request::text(cudaGetErrorName(r.at<cudaError_t>(0))); }},

    {"cudaStreamCreateWithFlags", [](Request& r) {
       check_argument(r.at<unsigned>(1) <= cudaStreamNonBlocking, "flags", r.at<unsigned>(1));
       return r.give(r.children().create_stream());
     }},
    {"cudaStreamDestroy", [](Request& r) -> Value { return r.children().destroy_stream(r.at(0)), cudaSuccess; }},
    {"cudaStreamWaitEvent", [](Request& r) -> Value { return r.children().wait(r.call(), r.at(0), r.at(1)), cudaSuccess; }},
    {"cudaEventCreateWithFlags", [](Request& r) { return r.give(r.children().create_event()); }},
    {"cudaEventDestroy", [](Request& r) -> Value { return r.children().destroy_event(r.at(0)), cudaSuccess; }},
    {"cudaEventRecord", record_event},
    {"cudaEventRecordWithFlags", record_event},

    {"cudaMalloc", [](Request& r) {
       const std::uint64_t pointer = r.call().allocate(r.at(1));
       if (pointer == 0) throw Failure{cudaErrorMemoryAllocation};
       return r.give(pointer);
     }},
    {"cudaFree", [](Request& r) -> Value { return r.call().release(r.at(0)), cudaSuccess; }},
    {"cudaMemcpyAsync", [](Request& r) {
       return r.enqueue(r.at(4), copy_work({r.place(0), r.place(1), {r.at(2)}, r.at<cudaMemcpyKind>(3)}));
     }},
    {"cudaMemcpy2DAsync", [](Request& r) {
       return r.enqueue(r.at(7), copy_work({r.place(0, r.at(1)), r.place(2, r.at(3)),
                                            {r.at(4), r.at(5), 1, true}, r.at<cudaMemcpyKind>(6)}));
     }},
    {"cudaMemsetAsync", [](Request& r) {
       return r.enqueue(r.at(3), fill_work({r.place(0), {r.at(2)}, r.at<std::uint8_t>(1)}));
     }},
    {"cudaMemset2DAsync", [](Request& r) {
       return r.enqueue(r.at(5), fill_work({r.place(0, r.at(1)), {r.at(3), r.at(4), 1, true}, r.at<std::uint8_t>(2)}));
     }},

    {"cudaGetDevice", [](Request& r) { return r.ask(cudaGetDevice); }},
    {"cudaGetDeviceCount", [](Request& r) { return r.ask(cudaGetDeviceCount); }},
    {"cudaRuntimeGetVersion", [](Request& r) { return r.ask(cudaRuntimeGetVersion); }},
    {"cudaDeviceGetCacheConfig", [](Request& r) { return r.ask(cudaDeviceGetCacheConfig); }},
    {"cudaDeviceGetLimit", [](Request& r) { return r.ask(cudaDeviceGetLimit, r.at<cudaLimit>(1)); }},
    {"cudaDeviceGetAttribute", [](Request& r) {
       return r.ask(cudaDeviceGetAttribute, r.at<cudaDeviceAttr>(1), r.at<int>(2));
     }},
    {"cudaFuncGetAttributes", [](Request& r) { return r.give(r.kernel_at(r.at(1)).attributes()); }},
    {"cudaOccupancyMaxActiveBlocksPerMultiprocessor", count_resident_blocks},
    {"cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags", count_resident_blocks},
  };
  return table;
}
// clang-format on

}  // namespace

std::uint64_t GridRuntime::answer(DeviceCall& call) {
  const std::string name = "cuda" + std::string(call.name);
  const auto entry = answers().find(name);
  Call scope(entry == answers().end() ? name.c_str() : entry->first.data(), this_call().where());
  scope.frames = call.frames;
  scope.is_rehearsal = call.is_rehearsal;
  if (entry == answers().end()) unsupported("this call in a kernel");
  Request request(call, call.is_rehearsal ? rehearsed_ : real_);
  const cudaError_t hosts_error = this_thread().last_error;
  try {
    return entry->second(request);
  } catch (const Failure& failure) {
    this_thread().last_error = hosts_error;
    request.last_error() = failure.code;
    return call.name.starts_with("GetParameterBuffer") ? 0 : failure.code;
  }
}

}  // namespace kata::sim::runtime
