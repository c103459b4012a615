#if __has_include(<curand.h>)
#include <curand.h>
#include <doctest/doctest.h>

#include <array>

#include "scenario.hpp"

namespace {

std::array<float, 8> on_host;

curandGenerator_t new_generator(decltype(curandCreateGenerator) create = curandCreateGenerator) {
  curandGenerator_t generator = nullptr;
  create(&generator, CURAND_RNG_PSEUDO_DEFAULT);
  return generator;
}

}  // namespace

TEST_CASE("a generator on the device and one on the host give one sequence") {
  CHECK(found([] {
          curandGenerator_t device = new_generator(),
                            host = new_generator(curandCreateGeneratorHost);
          float* pinned = pinned_floats(4);
          curandSetPseudoRandomGeneratorSeed(device, 7);
          curandSetPseudoRandomGeneratorSeed(host, 7);
          curandSetGeneratorOffset(device, 4);
          curandGenerateUniform(device, pinned, 4);
          curandGenerateUniform(host, on_host.data(), 8);
          cudaDeviceSynchronize();
          for (int i = 0; i < 4; ++i) expect(pinned[i] > 0 && pinned[i] == on_host[4 + i]);
        }) == "");
}

TEST_CASE("a generator's buffer must be on its side, and large enough") {
  CHECK(found([] { curandGenerateUniform(new_generator(), on_host.data(), 8); }) ==
        "host-pointer.random-output");
  CHECK(found([] {
          curandGenerateUniform(new_generator(curandCreateGeneratorHost), device_floats(8), 8);
        }) == "device-pointer.random-output");
  CHECK(found([] { curandGenerateUniform(new_generator(), device_floats(8), 9); }) ==
        "out-of-bounds.call-argument");
  CHECK(found([] {
          curandGenerateUniformDouble(new_generator(),
                                      reinterpret_cast<double*>(device_floats(8) + 1), 1);
        }) == "misaligned.random-output");
}

TEST_CASE("what cuRAND refuses is named") {
  CHECK(found([] {
          expect(curandGenerateNormal(new_generator(), device_floats(8), 7, 0, 1) ==
                 CURAND_STATUS_LENGTH_NOT_MULTIPLE);
        }) == "api-misuse.random-count");
  CHECK(found([] {
          expect(curandSetQuasiRandomGeneratorDimensions(new_generator(), 2) ==
                 CURAND_STATUS_TYPE_ERROR);
        }) == "api-misuse.random-type");
  CHECK(found([] {
          curandGeneratePoisson(new_generator(), reinterpret_cast<unsigned*>(device_floats(8)), 8,
                                -1);
        }) == "api-misuse.random-range");
  CHECK(found([] {
          curandGenerator_t generator = new_generator();
          curandDestroyGenerator(generator);
          expect(curandGenerateSeeds(generator) == CURAND_STATUS_NOT_INITIALIZED);
        }) == "api-misuse.destroyed-handle");
}

TEST_CASE("numbers are drawn in the generator's stream") {
  CHECK(found([] {
          curandGenerator_t generator = new_generator();
          float* numbers = device_floats(8);
          curandSetStream(generator, new_stream(cudaStreamNonBlocking));
          curandGenerateUniform(generator, numbers, 8);
          cudaMemcpy(on_host.data(), numbers, sizeof on_host, to_host);
        }).starts_with("race."));
}
#endif
