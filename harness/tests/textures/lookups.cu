// Makes the texture lookups that cases.py lists, on a GPU or on the simulator.
// Usage: lookups CASES RESULTS
#include <cstdio>
#include <cstdlib>
#include <vector>

enum Geometry { d1, d2, d3, layered_1d, layered_2d, cube, layered_cube };
enum Lookup { plain, at_level, by_gradient, gather, by_index, surface_clamp, surface_zero };

/// In the file, the texels of each level follow it, and then its queries.
struct Case {
  Geometry geometry;
  Lookup lookup;
  cudaResourceType resource;
  cudaChannelFormatDesc format;
  unsigned width, height, depth, levels;
  cudaTextureAddressMode address[3];
  cudaTextureFilterMode filter, level_filter;
  cudaTextureReadMode read_mode;
  int srgb, normalized, exact_trilinear, seamless;
  float border[4], bias, min_level, max_level;
  unsigned queries;
};

struct Query {
  float x, y, z, layer, level;
  float dx[3], dy[3];
};

void check(cudaError_t error, int line = __builtin_LINE()) {
  if (error == cudaSuccess) return;
  fprintf(stderr, "line %d: %s\n", line, cudaGetErrorName(error));
  exit(1);
}

__device__ float4 sample(cudaTextureObject_t t, Geometry geometry, const Query& q) {
  const int layer = q.layer;
  if (geometry == d1) return tex1D<float4>(t, q.x);
  if (geometry == d2) return tex2D<float4>(t, q.x, q.y);
  if (geometry == d3) return tex3D<float4>(t, q.x, q.y, q.z);
  if (geometry == layered_1d) return tex1DLayered<float4>(t, q.x, layer);
  if (geometry == layered_2d) return tex2DLayered<float4>(t, q.x, q.y, layer);
  if (geometry == cube) return texCubemap<float4>(t, q.x, q.y, q.z);
  return texCubemapLayered<float4>(t, q.x, q.y, q.z, layer);
}

__device__ float4 sample_level(cudaTextureObject_t t, Geometry geometry, const Query& q) {
  const int layer = q.layer;
  if (geometry == d1) return tex1DLod<float4>(t, q.x, q.level);
  if (geometry == d2) return tex2DLod<float4>(t, q.x, q.y, q.level);
  if (geometry == d3) return tex3DLod<float4>(t, q.x, q.y, q.z, q.level);
  if (geometry == layered_1d) return tex1DLayeredLod<float4>(t, q.x, layer, q.level);
  if (geometry == layered_2d) return tex2DLayeredLod<float4>(t, q.x, q.y, layer, q.level);
  if (geometry == cube) return texCubemapLod<float4>(t, q.x, q.y, q.z, q.level);
  return texCubemapLayeredLod<float4>(t, q.x, q.y, q.z, layer, q.level);
}

__device__ float4 sample_gradient(cudaTextureObject_t t, Geometry geometry, const Query& q) {
  if (geometry == d1) return tex1DGrad<float4>(t, q.x, q.dx[0], q.dy[0]);
  if (geometry == d2) return tex2DGrad<float4>(t, q.x, q.y, {q.dx[0], q.dx[1]}, {q.dy[0], q.dy[1]});
  return tex3DGrad<float4>(t, q.x, q.y, q.z, {q.dx[0], q.dx[1], q.dx[2], 0},
                           {q.dy[0], q.dy[1], q.dy[2], 0});
}

template <cudaSurfaceBoundaryMode mode>
__device__ float4 load(cudaSurfaceObject_t s, Geometry geometry, const Query& q) {
  const int x = q.x, y = q.y, z = q.z, layer = q.layer;
  if (geometry == d1) return {surf1Dread<float>(s, x, mode)};
  if (geometry == d2) return {surf2Dread<float>(s, x, y, mode)};
  if (geometry == d3) return {surf3Dread<float>(s, x, y, z, mode)};
  if (geometry == layered_1d) return {surf1DLayeredread<float>(s, x, layer, mode)};
  if (geometry == layered_2d) return {surf2DLayeredread<float>(s, x, y, layer, mode)};
  if (geometry == cube) return {surfCubemapread<float>(s, x, y, layer, mode)};
  return {surfCubemapLayeredread<float>(s, x, y, layer, mode)};
}

__global__ void look_up(unsigned long long object, Geometry geometry, Lookup lookup,
                        const Query* queries, float4* results) {
  const Query& q = queries[blockIdx.x * blockDim.x + threadIdx.x];
  float4& result = results[blockIdx.x * blockDim.x + threadIdx.x];
  if (lookup == plain) result = sample(object, geometry, q);
  if (lookup == at_level) result = sample_level(object, geometry, q);
  if (lookup == by_gradient) result = sample_gradient(object, geometry, q);
  if (lookup == gather) result = tex2Dgather<float4>(object, q.x, q.y, static_cast<int>(q.layer));
  if (lookup == by_index) result = tex1Dfetch<float4>(object, static_cast<int>(q.x));
  if (lookup == surface_clamp) result = load<cudaBoundaryModeClamp>(object, geometry, q);
  if (lookup == surface_zero) result = load<cudaBoundaryModeZero>(object, geometry, q);
}

std::vector<char> read_bytes(FILE* file, size_t count) {
  std::vector<char> bytes(count);
  if (fread(bytes.data(), 1, count, file) != count) check(cudaErrorFileNotFound);
  return bytes;
}

size_t texel_bytes(const cudaChannelFormatDesc& f) { return (f.x + f.y + f.z + f.w) / 8; }

void fill(cudaArray_t array, FILE* file) {
  cudaChannelFormatDesc format;
  cudaMemcpy3DParms copy{};
  cudaExtent& extent = copy.extent;
  check(cudaArrayGetInfo(&format, &extent, nullptr, array));
  extent = {extent.width, extent.height + !extent.height, extent.depth + !extent.depth};
  const size_t row = extent.width * texel_bytes(format);
  std::vector<char> texels = read_bytes(file, row * extent.height * extent.depth);
  copy.srcPtr = {texels.data(), row, extent.width, extent.height};
  copy.dstArray = array;
  copy.kind = cudaMemcpyHostToDevice;
  check(cudaMemcpy3D(&copy));
}

cudaResourceDesc read_resource(const Case& c, FILE* file) {
  cudaResourceDesc resource{c.resource};
  unsigned flags = c.lookup == gather ? cudaArrayTextureGather : 0;
  if (c.lookup >= surface_clamp) flags |= cudaArraySurfaceLoadStore;
  if (c.geometry >= layered_1d && c.geometry != cube) flags |= cudaArrayLayered;
  if (c.geometry >= cube) flags |= cudaArrayCubemap;
  const cudaExtent extent{c.width, c.height, c.depth};
  if (c.resource == cudaResourceTypeArray) {
    check(cudaMalloc3DArray(&resource.res.array.array, &c.format, extent, flags));
    fill(resource.res.array.array, file);
  } else if (c.resource == cudaResourceTypeMipmappedArray) {
    cudaMipmappedArray_t& levels = resource.res.mipmap.mipmap;
    check(cudaMallocMipmappedArray(&levels, &c.format, extent, c.levels, flags));
    for (unsigned level = 0; level < c.levels; ++level) {
      cudaArray_t array;
      check(cudaGetMipmappedArrayLevel(&array, levels, level));
      fill(array, file);
    }
  } else {
    const size_t row = c.width * texel_bytes(c.format), rows = c.height + !c.height;
    void* memory;
    size_t pitch;
    check(cudaMallocPitch(&memory, &pitch, row, rows));
    check(cudaMemcpy2D(memory, pitch, read_bytes(file, row * rows).data(), row, row, rows,
                       cudaMemcpyHostToDevice));
    if (c.resource == cudaResourceTypeLinear) resource.res.linear = {memory, c.format, row};
    if (c.resource == cudaResourceTypePitch2D)
      resource.res.pitch2D = {memory, c.format, c.width, rows, pitch};
  }
  return resource;
}

unsigned long long create_object(const Case& c, const cudaResourceDesc& resource) {
  unsigned long long object = 0;
  if (c.lookup >= surface_clamp) {
    check(cudaCreateSurfaceObject(&object, &resource));
    return object;
  }
  cudaTextureDesc reading{};
  for (int axis = 0; axis < 3; ++axis) reading.addressMode[axis] = c.address[axis];
  for (int channel = 0; channel < 4; ++channel) reading.borderColor[channel] = c.border[channel];
  reading.filterMode = c.filter;
  reading.readMode = c.read_mode;
  reading.sRGB = c.srgb;
  reading.normalizedCoords = c.normalized;
  reading.mipmapFilterMode = c.level_filter;
  reading.mipmapLevelBias = c.bias;
  reading.minMipmapLevelClamp = c.min_level;
  reading.maxMipmapLevelClamp = c.max_level;
  reading.disableTrilinearOptimization = c.exact_trilinear;
  reading.seamlessCubemap = c.seamless;
  check(cudaCreateTextureObject(&object, &resource, &reading, nullptr));
  return object;
}

int main(int, char** argv) {
  constexpr int block = 32;  // Each case has a multiple of this many queries.
  FILE* cases = fopen(argv[1], "rb");
  FILE* out = fopen(argv[2], "wb");
  if (cases == nullptr || out == nullptr) check(cudaErrorFileNotFound);
  for (Case c; fread(&c, sizeof c, 1, cases) == 1;) {
    const unsigned long long object = create_object(c, read_resource(c, cases));
    const std::vector<char> listed = read_bytes(cases, c.queries * sizeof(Query));
    std::vector<float4> found(c.queries);
    Query* queries;
    float4* results;
    check(cudaMalloc(&queries, listed.size()));
    check(cudaMalloc(&results, found.size() * sizeof(float4)));
    check(cudaMemcpy(queries, listed.data(), listed.size(), cudaMemcpyHostToDevice));
    look_up<<<c.queries / block, block>>>(object, c.geometry, c.lookup, queries, results);
    check(cudaMemcpy(found.data(), results, found.size() * sizeof(float4), cudaMemcpyDeviceToHost));
    fwrite(found.data(), sizeof(float4), found.size(), out);
    check(cudaFree(queries));
    check(cudaFree(results));
  }
  fclose(cases);
  return fclose(out);
}
