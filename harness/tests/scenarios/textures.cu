// Textures and surfaces. See scenario.cuh.
#include "scenario.cuh"

constexpr int side = 8;

/// A square array of ints, of which the first `rows` are cleared.
cudaResourceDesc new_image(const int* zeros, int rows = side) {
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<int>();
  constexpr size_t pitch = side * sizeof(int);
  cudaResourceDesc image{cudaResourceTypeArray};
  cudaMallocArray(&image.res.array.array, &format, side, side, cudaArraySurfaceLoadStore);
  cudaMemcpy2DToArray(image.res.array.array, 0, 0, zeros, pitch, pitch, rows, cudaMemcpyDefault);
  return image;
}

cudaResourceDesc over(int* memory, int count) {
  cudaResourceDesc linear{cudaResourceTypeLinear};
  linear.res.linear = {memory, cudaCreateChannelDesc<int>(), count * sizeof(int)};
  return linear;
}

cudaTextureObject_t texture_of(const cudaResourceDesc& resource) {
  const cudaTextureDesc reading{};
  cudaTextureObject_t texture = 0;
  cudaCreateTextureObject(&texture, &resource, &reading, nullptr);
  return texture;
}

cudaSurfaceObject_t surface_of(const cudaResourceDesc& resource) {
  cudaSurfaceObject_t surface = 0;
  cudaCreateSurfaceObject(&surface, &resource);
  return surface;
}

__global__ void sample(cudaTextureObject_t texture, int* out) {
  out[threadIdx.y * side + threadIdx.x] = tex2D<int>(texture, threadIdx.x, threadIdx.y) + 1;
}

__global__ void fetch(cudaTextureObject_t texture, int first, int* out) {
  out[threadIdx.x] = tex1Dfetch<int>(texture, first + threadIdx.x);
}

__global__ void paint(cudaSurfaceObject_t surface, int step, int first_row) {
  surf2Dwrite<int>(threadIdx.x, surface, threadIdx.x * step, first_row + threadIdx.y);
}

const dim3 square(side, side);

// expect: race.texture-destroyed
HOST_SCENARIO(texture_destroyed_in_flight) {
  const cudaTextureObject_t texture = texture_of(new_image(zeros));
  sample<<<1, square>>>(texture, unset);
  if (!faulty) cudaDeviceSynchronize();
  cudaDestroyTextureObject(texture);  // <- here
}

// expect: use-after-free.texture
HOST_SCENARIO(texture_destroyed_before_its_launch) {
  const cudaTextureObject_t texture = texture_of(new_image(zeros));
  if (faulty) cudaDestroyTextureObject(texture);  // <- here
  sample<<<1, square>>>(texture, unset);
}

// expect: use-after-free.kernel
HOST_SCENARIO(array_freed_under_its_texture) {
  const cudaResourceDesc image = new_image(zeros);
  const cudaTextureObject_t texture = texture_of(image);
  if (faulty) cudaFreeArray(image.res.array.array);  // <- here
  sample<<<1, square>>>(texture, unset);
  if (!faulty) cudaFreeArray(image.res.array.array);
}

// expect: api-misuse.no-texture
HOST_SCENARIO(surface_read_as_a_texture) {
  const cudaResourceDesc image = new_image(zeros);
  sample<<<1, square>>>(faulty ? surface_of(image) : texture_of(image), unset);  // <- here
}

// expect: api-misuse.no-texture
HOST_SCENARIO(texture_never_created) {
  sample<<<1, square>>>(faulty ? 0 : texture_of(new_image(zeros)), unset);  // <- here
}

// expect: api-misuse.texture-geometry
HOST_SCENARIO(linear_memory_read_as_an_image) {
  const cudaResourceDesc resource = faulty ? over(zeros, cells) : new_image(zeros);
  sample<<<1, square>>>(texture_of(resource), unset);  // <- here
}

// expect: out-of-bounds.past
HOST_SCENARIO(texture_longer_than_its_memory) {
  const cudaTextureObject_t texture = texture_of(over(zeros, faulty ? 2 * cells : cells));
  fetch<<<1, 32>>>(texture, cells - 16, unset);  // <- here
}

// expect: uninitialized.memory
HOST_SCENARIO(texels_never_copied) {
  const cudaResourceDesc image = new_image(zeros, faulty ? side - 1 : side);  // <- here
  sample<<<1, square>>>(texture_of(image), unset);
}

// expect: out-of-bounds.surface
HOST_SCENARIO(surface_overrun) {
  paint<<<1, square>>>(surface_of(new_image(zeros)), sizeof(int), faulty ? 1 : 0);  // <- here
}

// expect: misaligned.surface
HOST_SCENARIO(surface_addressed_in_texels) {
  paint<<<1, square>>>(surface_of(new_image(zeros)), faulty ? 1 : sizeof(int), 0);  // <- here
}

__global__ void shift(cudaTextureObject_t from, cudaSurfaceObject_t to) {
  const int left = tex2D<int>(from, threadIdx.x - 1.0F, 0);
  surf2Dwrite(left + 1, to, threadIdx.x * sizeof(int), 0);
}

// expect: race.warp
HOST_SCENARIO(image_filtered_in_place) {
  const cudaResourceDesc image = new_image(zeros);  // <- here
  shift<<<1, side>>>(texture_of(image), surface_of(faulty ? image : new_image(zeros)));
}

__global__ void increment(cudaSurfaceObject_t surface) {
  surf2Dwrite(surf2Dread<int>(surface, 0, 0) + 1, surface, 0, 0);
}

// expect: clean
HOST_SCENARIO(same_launch_after_the_texels_changed) {
  const cudaResourceDesc image = new_image(zeros);
  const cudaTextureObject_t texture = texture_of(image);
  const cudaSurfaceObject_t surface = surface_of(image);
  for (int round = 1; round <= 5; ++round) {
    increment<<<1, 1>>>(surface);
    sample<<<1, 1>>>(texture, unset);
    int found = 0;
    cudaMemcpy(&found, unset, sizeof found, cudaMemcpyDeviceToHost);
    assert(found == round + 1);
  }
}

__global__ void round_trip(cudaSurfaceObject_t surface) {
  constexpr int last = (side - 1) * sizeof(int);
  surf2Dwrite(make_short2(-1, 2), surface, 0, 0);
  surf2Dwrite<unsigned char>(7, surface, 5, 0);
  surf2Dwrite(3, surface, last + 40, -1, cudaBoundaryModeClamp);
  surf2Dwrite(4, surface, last + 4, 0, cudaBoundaryModeZero);
  const int4 first = surf2Dread<int4>(surface, 0, 0);
  assert(first.x == 0x2FFFF && first.y == 0x700 && first.z == 0);
  assert(surf2Dread<int>(surface, last, 0) == 3 && surf2Dread<int>(surface, 0, 1) == 0);
  int width = 0;
  asm("suq.width.b32 %0, [%1];" : "=r"(width) : "l"(surface));
  assert(width == side);
}

// expect: clean
HOST_SCENARIO(surface_writes_of_every_size_and_boundary) {
  round_trip<<<1, 1>>>(surface_of(new_image(zeros)));
}

__global__ void ask(cudaTextureObject_t texture) {
  int height = 0, layers = 1;
  asm("txq.height.b32 %0, [%1];" : "=r"(height) : "l"(texture));
  asm("txq.array_size.b32 %0, [%1];" : "=r"(layers) : "l"(texture));
  bool resident = false;
  const int texel = tex2D<int>(texture, 1, 1, &resident);
  assert(height == side && layers == 0 && resident && texel == 0);
}

// expect: clean
HOST_SCENARIO(questions_about_a_texture) { ask<<<1, 1>>>(texture_of(new_image(zeros))); }

int main(int, char** argv) { return run_scenario(argv[1], argv[2]); }
