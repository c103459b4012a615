"""Host code is lightly optimised, and each of its mistakes must still be found on its own line."""

import pytest

#: A line that is to blame ends in the argument that reaches it.
PROGRAM = """\
#include <cstdio>
#include <string>
#include <vector>
__global__ void fill(int* p) { *p = 1; }
static int first(const int* p) {
  return p[0];  // helper
}
static void fetch(const int* p) {
  int few[4];
  cudaMemcpy(few, p, 256, cudaMemcpyDeviceToHost);  // stack
}
struct Pair { int a, b; };
int main(int argc, char** argv) {
  const std::string how = argv[1];
  std::vector<int> large(1024);
  char room[4096];
  std::snprintf(room, sizeof room, "%d", argc);
  int *device, *managed, sum = argc;
  cudaMalloc(&device, 4096);
  cudaMallocManaged(&managed, 4096);
  fill<<<1, 1>>>(managed);
  if (how == "unused") {
    [[maybe_unused]] int value = device[0];  // unused
  }
  if (how == "later") {
    const int value = device[1];  // later
    sum += value;
  }
  if (how == "converted") {
    const float value = reinterpret_cast<float*>(device)[1];  // converted
    std::printf("%f", value);
  }
  if (how == "field") {
    const Pair pair = *reinterpret_cast<Pair*>(device);  // field
    sum += pair.b;
  }
  if (how == "overwritten") {
    device[2] = 1;  // overwritten
    device[2] = 2;
  }
  if (how == "early") {
    const int value = managed[0];  // early
    cudaDeviceSynchronize();
    sum += value;
  }
  if (how == "helper") sum += first(device);
  if (how == "stack") fetch(device);
  if (how == "one")
    cudaFree(device + 1);  // one
  else if (how == "other")
    cudaFree(device + 1);  // other
  std::printf("%d", sum);
}
"""
BLAMED = {
    line.partition("// ")[2]: number
    for number, line in enumerate(PROGRAM.splitlines(), 1)
    if "// " in line
}


@pytest.mark.parametrize("how", BLAMED)
def test_host_mistake_is_found_on_its_line(kata, write, how):
    done = kata("run", write("host.cu", PROGRAM), "--", how)
    assert (done.status, done.findings[0][2][0]) == (1, BLAMED[how])
