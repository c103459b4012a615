#include <cublas_v2.h>
#include <doctest/doctest.h>

#include <vector>

#include "scenario.hpp"

namespace {

using Floats = std::vector<float>;

constexpr float zero = 0, one = 1, two = 2;
constexpr cublasOperation_t plain = CUBLAS_OP_N, flipped = CUBLAS_OP_T;
/// Column-major 2 x 3: its rows are (1 3 5) and (2 4 6).
const Floats six{1, 2, 3, 4, 5, 6};

float* upload(const Floats& values) {
  float* device = device_floats(values.size());
  cublasSetVector(values.size(), sizeof(float), values.data(), 1, device, 1);
  return device;
}

bool holds(const float* device, const Floats& expected) {
  Floats got(expected.size());
  cublasGetVector(got.size(), sizeof(float), device, 1, got.data(), 1);
  return got == expected;
}

/// The scenario gets a handle, `six` on the device, and four floats that were never written.
std::string with_blas(void (*scenario)(cublasHandle_t, float*, float*)) {
  return found([&] {
    cublasHandle_t blas = nullptr;
    cublasCreate(&blas);
    scenario(blas, upload(six), device_floats(4));
  });
}

}  // namespace

TEST_CASE("the vector routines") {
  CHECK(with_blas([](cublasHandle_t blas, float* a, float* c) {
          float result = 0;
          int index = 0;
          cublasSdot(blas, 3, a, 2, a, -1, &result);
          expect(result == 1 * 3 + 3 * 2 + 5 * 1);
          cublasSnrm2(blas, 2, a + 2, 1, &result);
          expect(result == 5);
          float* mixed = upload({2, -7, 7, 1});
          cublasSasum(blas, 4, mixed, 1, &result);
          expect(result == 17);
          cublasIsamax(blas, 4, mixed, 1, &index);
          expect(index == 2);
          cublasIsamin(blas, 4, mixed, 1, &index);
          expect(index == 4);
          cublasScopy(blas, 4, a, -1, c, 1);
          cublasSaxpy(blas, 4, &two, a, 0, c, 1);
          cublasSscal(blas, 2, &two, c, 2);
          cublasSswap(blas, 4, c, 1, mixed, 1);
          expect(holds(mixed, {12, 5, 8, 3}) && holds(c, {2, -7, 7, 1}));
        }) == "");
}

TEST_CASE("the matrix routines") {
  CHECK(with_blas([](cublasHandle_t blas, float* a, float* c) {
          cublasSgemm(blas, plain, flipped, 2, 2, 3, &one, a, 2, a, 2, &zero, c, 2);
          expect(holds(c, {35, 44, 44, 56}));
          cublasSsyrk(blas, CUBLAS_FILL_MODE_UPPER, flipped, 2, 3, &one, a, 3, &one, c, 2);
          expect(holds(c, {35 + 14, 44, 44 + 32, 56 + 77}));
          cublasSgeam(blas, flipped, plain, 2, 2, &two, a, 2, &zero, nullptr, 2, c, 2);
          expect(holds(c, {2, 6, 4, 8}));
          cublasSger(blas, 2, 2, &one, a, 1, a, 2, c, 2);
          expect(holds(c, {3, 8, 7, 14}));
          cublasSgemv(blas, flipped, 2, 3, &one, a, 2, a, 1, &zero, c, -1);
          expect(holds(c, {17, 11, 5, 14}));
        }) == "");
}

TEST_CASE("batches and other types") {
  CHECK(with_blas([](cublasHandle_t blas, float* a, float* c) {
          cublasSgemmStridedBatched(blas, plain, plain, 1, 1, 2, &one, a, 1, 2, a, 2, 0, &zero, c,
                                    1, 1, 3);
          expect(holds(c, {5, 11, 17}));

          const float* pointers[] = {a, a + 3, c + 1, c};
          auto* table = reinterpret_cast<float**>(device_floats(8));
          cudaMemcpy(static_cast<void*>(table), static_cast<void*>(pointers), sizeof pointers,
                     to_device);
          cublasSgemmBatched(blas, plain, plain, 1, 1, 3, &one, table, 1, table, 3, &zero,
                             table + 2, 1, 2);
          expect(holds(c, {77, 14}));

          const std::uint16_t halves[] = {0x4000, 0xC200};  // 2 and -3
          cudaMemcpy(a, halves, sizeof halves, to_device);
          cublasGemmEx(blas, plain, plain, 1, 1, 2, &one, a, CUDA_R_16F, 1, a, CUDA_R_16F, 2, &zero,
                       c, CUDA_R_32F, 1, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
          expect(holds(c, {13}));

          const double wide[] = {1, 0x1p-40};
          double sum = 0;
          cudaMemcpy(a, wide, sizeof wide, to_device);
          cublasDasum(blas, 2, reinterpret_cast<double*>(a), 1, &sum);
          expect(sum == 1 + 0x1p-40);
        }) == "");
}

TEST_CASE("bad operands are named") {
  CHECK(with_blas([](cublasHandle_t blas, float* a, float* c) {
          expect(cublasSgemm(blas, flipped, plain, 2, 2, 3, &one, a, 2, a, 3, &zero, c, 2) ==
                 CUBLAS_STATUS_INVALID_VALUE);
          expect(cudaGetLastError() == cudaSuccess);
        }) == "api-misuse.blas-leading-dimension");
  CHECK(with_blas([](cublasHandle_t blas, float* a, float* c) {
          cublasSgemm(blas, plain, plain, 2, 2, 3, &one, a, 3, a, 3, &zero, c, 2);
        }) == "out-of-bounds.call-argument");
  CHECK(with_blas([](cublasHandle_t blas, float* a, float* c) {
          cublasSgemm(blas, plain, plain, 2, 2, 3, &one, a, 2, a, 3, &one, c, 2);
        }) == "uninitialized.blas-operand");
  CHECK(with_blas([](cublasHandle_t blas, float* a, float*) {
          cublasSgemm(blas, plain, plain, 2, 2, 2, &one, a, 2, a + 2, 2, &zero, a, 2);
        }) == "api-misuse.blas-overlap");
  CHECK(with_blas([](cublasHandle_t blas, float* a, float*) {
          cublasSaxpy(blas, 6, &one, six.data(), 1, a, 1);
        }) == "host-pointer.blas-operand");
  CHECK(with_blas([](cublasHandle_t blas, float* a, float*) {
          cublasDestroy(blas);
          expect(cublasSscal(blas, 6, &two, a, 1) == CUBLAS_STATUS_NOT_INITIALIZED);
        }) == "api-misuse.destroyed-handle");
}

TEST_CASE("a copy passes never-written bytes on, and only their use is a finding") {
  CHECK(with_blas([](cublasHandle_t blas, float* a, float* c) {
          cudaMemcpy(a, c, 4, cudaMemcpyDeviceToDevice);
          cublasSscal(blas, 5, &two, a + 1, 1);
        }) == "");
  CHECK(with_blas([](cublasHandle_t blas, float* a, float* c) {
          cudaMemcpy(a, c, 4, cudaMemcpyDeviceToDevice);
          cublasSscal(blas, 6, &two, a, 1);
        }) == "uninitialized.blas-operand");
}

TEST_CASE("scalars follow the pointer mode") {
  CHECK(with_blas([](cublasHandle_t blas, float* a, float* c) {
          cublasSetPointerMode(blas, CUBLAS_POINTER_MODE_DEVICE);
          cublasSasum(blas, 2, a, 1, c);
          cublasSscal(blas, 2, c, a, 1);
          expect(holds(a, {3, 6, 3}));
          cublasSscal(blas, 2, &two, a, 1);
        }) == "api-misuse.blas-host-scalar");
  CHECK(with_blas([](cublasHandle_t blas, float* a, float*) {
          cublasSscal(blas, 2, a + 2, a, 1);
        }) == "api-misuse.blas-device-scalar");
  CHECK(with_blas([](cublasHandle_t blas, float*, float*) {
          float* managed = managed_floats(1);
          cublasSscal(blas, 1, &two, managed, 1);
          peek(managed);
        }) == "race.host-reads-in-flight");
}

TEST_CASE("the _64 twins take 64-bit sizes, and give 64-bit indices") {
  CHECK(with_blas([](cublasHandle_t blas, float* a, float* c) {
          std::int64_t index = -1;
          cublasIsamax_64(blas, 6, a, 1, &index);
          expect(index == 6);
          cublasSgemm_64(blas, plain, flipped, 2, 2, 3, &one, a, 2, a, 2, &zero, c, 2);
          expect(holds(c, {35, 44, 44, 56}));
          cublasSgemv_64(blas, flipped, 2, 3, &one, a, 2, a, 1, &zero, c, 1);
          Floats got(3);
          cublasGetVector_64(3, sizeof(float), c, 1, got.data(), 1);
          expect(got == Floats{5, 11, 17});
        }) == "");
  CHECK(with_blas([](cublasHandle_t blas, float* a, float*) {
          cublasSscal_64(blas, (std::int64_t{1} << 62) + 1, &zero, a, 1);
        }) == "out-of-bounds.call-argument");
}
