// Order is observed through pinned memory: the host may read it only once it has waited.
#include <doctest/doctest.h>

#include <thread>
#include <vector>

#include "scenario.hpp"
#include "simulator/control.hpp"

extern "C" cudaError_t cudaStreamSynchronize_ptsz(cudaStream_t stream);

namespace {

const std::string early_read = "race.host-reads-in-flight";
const std::string early_write = "race.host-writes-in-flight";

/// Starts a download in a new stream, does `between`, and reads the result.
std::string read_after(unsigned flags, void (*between)(cudaStream_t)) {
  return found([&] {
    float* pinned = pinned_floats(4);
    cudaStream_t stream = new_stream(flags);
    cudaMemcpyAsync(pinned, device_floats(4), 16, to_host, stream);
    between(stream);
    peek(pinned);
  });
}

void copy_in_default_stream(cudaStream_t) {
  float value = 0;
  cudaMemcpy(device_floats(1), &value, 4, to_device);
}

/// Does `inside` during a capture, which must spoil it.
std::string during_capture(void (*inside)(cudaStream_t)) {
  return found([&] {
    cudaStream_t stream = new_stream();
    cudaGraph_t graph = nullptr;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    inside(stream);
    expect(cudaStreamEndCapture(stream, &graph) != cudaSuccess && graph == nullptr);
  });
}

}  // namespace

TEST_CASE("each way of waiting lets the host read, and nothing else does") {
  CHECK(read_after(0, [](cudaStream_t) {}) == early_read);
  CHECK(read_after(0, [](cudaStream_t) { cudaStreamSynchronize(new_stream()); }) == early_read);
  CHECK(read_after(0, [](cudaStream_t s) { cudaStreamDestroy(s); }) == early_read);
  CHECK(read_after(0, [](cudaStream_t) { cudaEventSynchronize(new_event()); }) == early_read);
  CHECK(read_after(0, [](cudaStream_t) { cudaMemset(device_floats(1), 0, 4); }) == early_read);
  CHECK(read_after(0, [](cudaStream_t) { cudaStreamSynchronize_ptsz(nullptr); }) == early_read);
  CHECK(read_after(cudaStreamNonBlocking, copy_in_default_stream) == early_read);

  CHECK(read_after(0, copy_in_default_stream) == "");
  CHECK(read_after(0, [](cudaStream_t s) { cudaStreamSynchronize(s); }) == "");
  CHECK(read_after(0, [](cudaStream_t s) { cudaStreamQuery(s); }) == "");
  CHECK(read_after(0, [](cudaStream_t s) { std::thread(cudaStreamSynchronize, s).join(); }) == "");
  CHECK(read_after(0, [](cudaStream_t s) { cudaStreamDestroy(s), cudaDeviceSynchronize(); }) == "");
  CHECK(read_after(0, [](cudaStream_t) { cudaFree(device_floats(1)); }) == "");
  CHECK(read_after(cudaStreamNonBlocking, [](cudaStream_t s) {
          cudaEvent_t done = new_event();
          cudaStream_t other = new_stream(cudaStreamNonBlocking);
          cudaEventRecord(done, s);
          cudaStreamWaitEvent(other, done);
          cudaStreamSynchronize(other);
        }) == "");
}

TEST_CASE("only the bytes in flight are forbidden, and a source may still be read") {
  const auto with_upload = [](void (*host_code)(float*)) {
    return found([&] {
      float* pinned = pinned_floats(16);
      cudaMemcpy2DAsync(device_floats(4), 8, pinned + 4, 16, 8, 2, to_device);  // 4, 5, 8 and 9
      host_code(pinned);
    });
  };
  CHECK(with_upload([](float* p) { p[3] = p[6] = p[10] = peek(p + 4) + 1; }) == "");
  CHECK(with_upload([](float* p) { p[9] = 1; }) == early_write);
#ifdef __x86_64__
  CHECK(with_upload([](float* p) { p[0] = 1, peek(p), p[4] = 1; }) == early_write);
#endif
}

TEST_CASE("registered memory is watched, and is ordinary again afterwards") {
  const auto download = [](bool wait) {
    return found([&] {
      std::vector<float> buffer(1 << 16);
      const std::size_t bytes = buffer.size() * sizeof(float);
      float* device = device_floats(buffer.size());
      cudaHostRegister(buffer.data(), bytes, 0);
      expect(cudaHostRegister(buffer.data(), bytes, 0) == cudaErrorHostMemoryAlreadyRegistered);
      cudaMemcpyAsync(buffer.data(), device, bytes, to_host);
      cudaMemcpyAsync(device, buffer.data(), bytes, to_device);
      if (wait) cudaHostUnregister(buffer.data());
      peek(&buffer[1 << 15]);
      expect(cudaMemcpy(device, buffer.data(), bytes, to_device) == cudaSuccess);
    });
  };
  CHECK(download(false) == early_read);
  CHECK(download(true) == "");
}

TEST_CASE("a host function sees its stream's results, and may not call CUDA") {
  const auto with_callback = [](cudaHostFn_t function) {
    return found([&] {
      float* pinned = pinned_floats(1);
      cudaMemcpyAsync(pinned, device_floats(1), 4, to_host);
      cudaLaunchHostFunc(nullptr, function, pinned);
      cudaStreamSynchronize(nullptr);
    });
  };
  CHECK(with_callback([](void* p) { peek(static_cast<float*>(p)); }) == "");
  CHECK(with_callback([](void*) { cudaDeviceSynchronize(); }) == "api-misuse.call-in-callback");
}

TEST_CASE("events time only what was recorded and waited for") {
  const auto timing = [](unsigned flags, void (*then)(cudaEvent_t, cudaEvent_t, float*)) {
    return found([&] {
      cudaEvent_t start = new_event(), end = new_event(flags);
      float ms = 0;
      cudaEventRecord(start);
      cudaMemset(device_floats(1), 0, 4);
      cudaEventRecord(end);
      then(start, end, &ms);
    });
  };
  const auto ask = [](cudaEvent_t a, cudaEvent_t b, float* ms) { cudaEventElapsedTime(ms, a, b); };
  CHECK(timing(0, ask) == "api-misuse.event-unfinished");
  CHECK(timing(cudaEventDisableTiming, ask) == "api-misuse.event-untimed");
  CHECK(timing(0, [](cudaEvent_t a, cudaEvent_t, float* ms) {
          cudaEventElapsedTime(ms, a, new_event());
        }) == "api-misuse.event-unrecorded");
  CHECK(timing(0, [](cudaEvent_t a, cudaEvent_t, float*) {
          cudaEventDestroy(a), cudaEventQuery(a);
        }) == "api-misuse.destroyed-handle");
  CHECK(timing(0, [](cudaEvent_t a, cudaEvent_t b, float* ms) {
          while (cudaEventElapsedTime(ms, a, b) == cudaErrorNotReady) continue;
          expect(*ms == 1.001F && cudaGetLastError() == cudaSuccess);
        }) == "");
}

TEST_CASE("a capture refuses what a graph cannot hold") {
  const std::string forbidden = "api-misuse.capture-forbidden";
  CHECK(during_capture([](cudaStream_t) { device_floats(1); }) == forbidden);
  CHECK(during_capture([](cudaStream_t) { cudaDeviceSynchronize(); }) == forbidden);
  CHECK(during_capture([](cudaStream_t s) { cudaStreamSynchronize(s); }) == forbidden);
  CHECK(during_capture([](cudaStream_t) { cudaEventRecord(new_event()); }) ==
        "api-misuse.capture-default-stream");
  CHECK(during_capture([](cudaStream_t s) {
          cudaEvent_t fork = new_event();
          cudaStream_t side = new_stream();
          cudaEventRecord(fork, s);
          cudaStreamWaitEvent(side, fork);
          cudaLaunchHostFunc(
              side, [](void*) {}, nullptr);
        }) == "api-misuse.capture-unjoined");
}

TEST_CASE("a graph's nodes run in the order of their edges, and race without one") {
  const auto fill_then_download = [](bool edge) {
    return found([&] {
      float *device = device_floats(2), *pinned = pinned_floats(2);
      cudaGraph_t graph = nullptr;
      cudaGraphNode_t fill = nullptr, download = nullptr;
      cudaGraphExec_t executable = nullptr;
      cudaMemsetParams ones{device, 0, 0x3F800000, 4, 2, 1};
      cudaGraphCreate(&graph, 0);
      cudaGraphAddMemsetNode(&fill, graph, nullptr, 0, &ones);
      cudaGraphAddMemcpyNode1D(&download, graph, &fill, edge, pinned, device, 8, to_host);
      cudaGraphInstantiate(&executable, graph);
      for (const float expected : {1.0F, 0.0F}) {
        cudaGraphLaunch(executable, nullptr);
        cudaDeviceSynchronize();
        expect(pinned[1] == expected);
        ones.value = 0;
        cudaGraphExecMemsetNodeSetParams(executable, fill, &ones);
      }
    });
  };
  CHECK(fill_then_download(true) == "");
  CHECK(fill_then_download(false).starts_with("race."));
}

TEST_CASE("devices have their own streams, and probing them is no finding") {
  CHECK(found([] {
          expect(cudaSetDevice(1) == cudaErrorInvalidDevice);
          kata::sim::set_device_count(2);
          expect(cudaDeviceEnablePeerAccess(1, 0) == cudaSuccess);
          expect(cudaDeviceEnablePeerAccess(1, 0) == cudaErrorPeerAccessAlreadyEnabled);
        }) == "");
  CHECK(read_after(0, [](cudaStream_t) {
          kata::sim::set_device_count(2);
          cudaSetDevice(1);
          cudaDeviceSynchronize();
        }) == early_read);
  CHECK(found([] {
          kata::sim::set_device_count(2);
          cudaEvent_t event = new_event();
          cudaSetDevice(1);
          cudaEventRecord(event);
        }) == "api-misuse.event-of-other-device");
}
