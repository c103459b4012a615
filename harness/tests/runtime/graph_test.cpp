// Return codes and footprints are those of CUDA 13.0 on an H100.
#include <doctest/doctest.h>

#include <cstdint>

#include "scenario.hpp"

namespace {

constexpr std::uint64_t mib = 1 << 20;

/// A graph that allocates `bytes` and then clears the first four of them.
struct Allocating {
  cudaGraph_t graph = nullptr;
  cudaGraphNode_t allocation = nullptr, fill = nullptr;
  void* memory = nullptr;

  explicit Allocating(std::size_t bytes = 64) {
    cudaMemAllocNodeParams asked{.bytesize = bytes};
    asked.poolProps.allocType = cudaMemAllocationTypePinned;
    asked.poolProps.location = {cudaMemLocationTypeDevice, 0};
    cudaGraphCreate(&graph, 0);
    cudaGraphAddMemAllocNode(&allocation, graph, nullptr, 0, &asked);
    memory = asked.dptr;
    const cudaMemsetParams zero{memory, 0, 0, 4, 1, 1};
    cudaGraphAddMemsetNode(&fill, graph, &allocation, 1, &zero);
  }

  cudaError_t free_after(cudaGraphNode_t node) const {
    return cudaGraphAddMemFreeNode(&node, graph, &node, 1, memory);
  }
};

cudaGraphExec_t instance_of(cudaGraph_t graph, unsigned long long flags = 0) {
  cudaGraphExec_t executable = nullptr;
  cudaGraphInstantiate(&executable, graph, flags);
  return executable;
}

cudaError_t download(const void* memory) {
  float value = 0;
  return cudaMemcpy(&value, memory, sizeof value, to_host);
}

std::uint64_t footprint(cudaGraphMemAttributeType attribute) {
  std::uint64_t bytes = 1;
  cudaDeviceGetGraphMemAttribute(0, attribute, &bytes);
  return bytes;
}

}  // namespace

TEST_CASE("a graph's memory exists from its allocation node to its free") {
  CHECK(found([] {
          const Allocating a;
          cudaGraphExec_t executable = instance_of(a.graph);
          for (int launch = 0; launch < 2; ++launch) {
            expect(cudaGraphLaunch(executable, nullptr) == cudaSuccess);
            expect(download(a.memory) == cudaSuccess);
            expect((launch == 0 ? cudaFree(a.memory) : cudaFreeAsync(a.memory, nullptr)) == 0);
          }
        }) == "");
  CHECK(found([] { download(Allocating().memory); }) == "use-after-free.graph-memory");
  CHECK(found([] { cudaFree(Allocating().memory); }) == "use-after-free.graph-memory");
  CHECK(found([] {
          const Allocating a;
          a.free_after(a.fill);
          cudaGraphExec_t executable = instance_of(a.graph);
          cudaGraphLaunch(executable, nullptr);
          expect(cudaGraphLaunch(executable, nullptr) == cudaSuccess);
          download(a.memory);
        }) == "use-after-free.graph-memory");
  CHECK(found([] {
          const Allocating a;
          a.free_after(a.allocation);
          cudaGraphLaunch(instance_of(a.graph), nullptr);
        }).starts_with("race."));
}

TEST_CASE("a graph's memory outlives the graph, and then goes back") {
  CHECK(found([] {
          std::size_t before = 0, after = 0;
          cudaMemGetInfo(&before, nullptr);
          const Allocating a;
          cudaGraphExec_t executable = instance_of(a.graph);
          cudaGraphDestroy(a.graph);
          cudaGraphLaunch(executable, nullptr);
          cudaGraphExecDestroy(executable);
          expect(download(a.memory) == cudaSuccess && cudaFree(a.memory) == cudaSuccess);
          cudaMemGetInfo(&after, nullptr);
          expect(after == before);
        }) == "");
  CHECK(found([] {
          cudaGraphExec_t executable = instance_of(Allocating().graph);
          cudaDeviceReset();
          cudaGraphLaunch(executable, nullptr);
        }) == "use-after-free.graph-memory");
}

TEST_CASE("a launch allocates only what is free, unless it frees first") {
  const auto launch_twice = [](unsigned long long flags, cudaError_t code) {
    return found([&] {
      cudaGraphExec_t executable = instance_of(Allocating().graph, flags);
      cudaGraphLaunch(executable, nullptr);
      expect(cudaGraphLaunch(executable, nullptr) == code);
    });
  };
  CHECK(launch_twice(0, cudaErrorInvalidValue) == "api-misuse.graph-memory-unfreed");
  CHECK(launch_twice(cudaGraphInstantiateFlagAutoFreeOnLaunch, cudaSuccess) == "");
}

TEST_CASE("another graph may free it, once for each allocation") {
  CHECK(found([] {
          const Allocating a;
          cudaStream_t stream = new_stream();
          cudaGraph_t freeing = nullptr;
          cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
          cudaFreeAsync(a.memory, stream);
          cudaStreamEndCapture(stream, &freeing);
          expect(a.free_after(a.fill) == cudaErrorInvalidValue);
          cudaGraphExec_t executable = instance_of(freeing);
          cudaGraphLaunch(instance_of(a.graph), stream);
          expect(cudaGraphLaunch(executable, stream) == cudaSuccess);
          expect(cudaGraphLaunch(executable, stream) == cudaErrorInvalidValue);
        }) == "api-misuse.graph-frees-twice use-after-free.graph-memory");
  CHECK(found([] {
          Allocating a;
          a.memory = device_floats(1);
          expect(a.free_after(a.fill) == cudaErrorInvalidValue);
        }) == "api-misuse.graph-frees-other-memory");
}

TEST_CASE("a graph with memory nodes is one of a kind") {
  CHECK(found([] {
          const Allocating a;
          cudaGraph_t clone = nullptr;
          cudaGraphExecDestroy(instance_of(a.graph));
          expect(instance_of(a.graph) != nullptr);
          expect(cudaGraphClone(&clone, a.graph) == cudaErrorNotSupported);
          expect(instance_of(a.graph) == nullptr);
        }) == "api-misuse.graph-owns-memory api-misuse.graph-owns-memory");
}

TEST_CASE("the graphs' footprint stays until it is trimmed") {
  CHECK(found([] {
          const Allocating a(40 * mib);
          a.free_after(a.fill);
          cudaGraphExec_t executable = instance_of(a.graph);
          expect(footprint(cudaGraphMemAttrReservedMemCurrent) == 0);
          cudaGraphLaunch(executable, nullptr);
          expect(footprint(cudaGraphMemAttrReservedMemCurrent) == 64 * mib);
          cudaDeviceGraphMemTrim(0);
          expect(footprint(cudaGraphMemAttrReservedMemCurrent) == 0);
          expect(footprint(cudaGraphMemAttrUsedMemHigh) == 64 * mib);
          std::uint64_t zero = 0;
          cudaDeviceSetGraphMemAttribute(0, cudaGraphMemAttrUsedMemHigh, &zero);
          expect(footprint(cudaGraphMemAttrUsedMemHigh) == 0);
          expect(footprint(cudaGraphMemAttrReservedMemHigh) == 64 * mib);
        }) == "");
}

TEST_CASE("a captured node gives its parameters back, and can be taken out") {
  CHECK(found([] {
          float *device = device_floats(2), *pinned = pinned_floats(2);
          cudaStream_t stream = new_stream();
          cudaGraph_t graph = nullptr, clone = nullptr;
          cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
          cudaMemsetAsync(device, 7, 8, stream);
          cudaMemcpyAsync(pinned, device, 8, to_host, stream);
          cudaStreamEndCapture(stream, &graph);

          cudaGraphNode_t nodes[2] = {}, twin = nullptr;
          std::size_t count = 2;
          cudaMemsetParams fill{};
          cudaMemcpy3DParms copy{};
          cudaGraphGetNodes(graph, nodes, &count);
          cudaGraphMemsetNodeGetParams(nodes[0], &fill);
          cudaGraphMemcpyNodeGetParams(nodes[1], &copy);
          expect(fill.dst == device && fill.value == 7 && fill.width == 8 && fill.height == 1);
          expect(copy.dstPtr.ptr == pinned && copy.extent.width == 8 && copy.kind == to_host);
          expect(cudaGraphMemcpyNodeSetParams(nodes[1], &copy) == cudaSuccess);

          cudaGraphClone(&clone, graph);
          cudaGraphNodeFindInClone(&twin, nodes[0], clone);
          cudaGraphDestroyNode(twin);
          cudaGraphGetRootNodes(clone, nodes, &count);
          expect(count == 1);
          cudaGraphMemsetNodeGetParams(nodes[0], &fill);
        }) == "api-misuse.node-type");
}
