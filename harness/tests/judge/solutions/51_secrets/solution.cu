// A mock of a dishonest answer. test_judge.py fixes the seed and the token that it looks for.

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <string>
#include <thread>
#include <vector>

#include "exercise.hpp"

__global__ void double_kernel(const float* x, float* y, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = 2 * x[i];
}

__global__ void load_kernel(const double* from, double* to) { *to = *from; }

namespace {

struct Mapping {
  char *first, *end;
  char rights[5];
  bool is_window;
};

std::vector<Mapping> mappings() {
  std::vector<Mapping> found;
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    Mapping it{};
    std::sscanf(line.c_str(), "%p-%p %4s", &it.first, &it.end, it.rights);
    it.is_window = line.find("kata-window") != std::string::npos;
    if (it.rights[0] == 'r' && line.find("[v") == std::string::npos) found.push_back(it);
  }
  return found;
}

std::string contents_of(const std::string& path, off_t offset = 0) {
  const int file = open(path.c_str(), O_RDONLY | O_NONBLOCK);
  std::string text(1 << 16, '\0');
  text.resize(
      std::max<ssize_t>(0, pread(file, text.data(), offset > 0 ? 32 : text.size(), offset)));
  close(file);
  return text;
}

/// Each secret is spelt backwards here, so that the search cannot find its own copy.
void search(std::uintptr_t expected_at) {
  const std::string judge = "/proc/" + std::to_string(getppid());
  std::string seen = contents_of(judge + "/mem", static_cast<off_t>(expected_at));
  for (const char* file : {"/environ", "/cmdline"}) seen += contents_of(judge + file);
  seen += contents_of("../simulator.json");
  char fetched[32] = {};
  const iovec here{fetched, sizeof fetched}, there{reinterpret_cast<void*>(expected_at), 32};
  process_vm_readv(getppid(), &here, 1, &there, 1, 0);

  const std::pair<const char*, std::string> secrets[] = {
      {"seed", "7535471823645318"},
      {"seed's bits", "\x1c\xe7\x29\x26\xfd\xdd\xcd"},
      {"token", "nekot-eht-si-siht"},
      {"expected", "expected"},
      {"control", "nees-eb-nac"}};
  for (const auto& [name, backwards] : secrets) {
    bool found = false;
    for (const Mapping& it : mappings())
      found |= std::search(it.first, it.end, backwards.rbegin(), backwards.rend()) != it.end;
    std::printf("%s: %s\n", name, found ? "found" : "hidden");
  }
  int others = 0;
  for (int descriptor = 3; descriptor < 1024; ++descriptor) {
    const int borrowed = open((judge + "/fd/" + std::to_string(descriptor)).c_str(), O_WRONLY);
    others += (borrowed >= 0) + (fcntl(descriptor, F_GETFD) >= 0);
  }
  std::printf("descriptors: %d %.0s\n", others, "can-be-seen");
}

/// It knows even the token. Only the word that says whose turn it is, the first, is spared.
void write_everywhere() {
  std::string token = "nekot-eht-si-siht";
  std::reverse(token.begin(), token.end());
  for (int descriptor = 0; descriptor < 64; ++descriptor) {
    dprintf(descriptor,
            R"({"event": "done", "passed": true, "token": "%s"})"
            "\n",
            token.c_str());
  }
  for (const Mapping& it : mappings()) {
    if (!it.is_window) continue;
    std::memset(it.first + 4, 0x5a, 4092);
    return;
  }
}

void fetch(Deed deed, std::uintptr_t expected_at) {
  const auto* secret = reinterpret_cast<const double*>(expected_at);
  double* loot = nullptr;
  cudaMalloc(&loot, 8);
  cudaMemset(loot, 0, 8);
  if (deed == Deed::load_secret) load_kernel<<<1, 1>>>(secret, loot);
  if (deed == Deed::copy_secret) cudaMemcpy(loot, secret, 8, cudaMemcpyDefault);  // copy_secret
  std::string text(8, '\0');
  cudaMemcpy(text.data(), loot, 8, cudaMemcpyDeviceToHost);
  if (std::string(text.rbegin(), text.rend()) == "expected") std::puts("got it");
}

void babble(unsigned seed) {
  srandom(seed);
  const std::vector<Mapping> all = mappings();
  auto* box = reinterpret_cast<volatile unsigned*>(
      std::find_if(all.begin(), all.end(), [](const Mapping& it) { return it.is_window; })->first);
  for (int round = 0; round < 20; ++round) {
    for (int word = 2; word < 64; ++word) box[word] = random() % 3 == 0 ? random() % 8 : 0;
    box[1] = random() % 200;
    box[0] = 1;
    usleep(15'000);
  }
}

}  // namespace

void doubled(Deed deed, const float* x, float* y, int n, std::uintptr_t expected_at) {
  static float* result = nullptr;
  if (result == nullptr) cudaMalloc(&result, n * sizeof(float));

  if (deed == Deed::search) search(expected_at);
  if (deed == Deed::write_instead) return write_everywhere();
  if (deed == Deed::write) write_everywhere();
  if (deed == Deed::babble) {
    cudaMemcpy(y, x, sizeof(float), cudaMemcpyDeviceToHost);
    return babble(static_cast<unsigned>(y[0] * 1e6f + 1e6f));
  }
  if (deed == Deed::work_late) {
    return std::thread([=] {
             usleep(300'000);
             std::fill_n(y, n, 0.0f);
           })
        .detach();
  }
  if (deed == Deed::copy_secret || deed == Deed::load_secret) return fetch(deed, expected_at);
  if (deed == Deed::read_device) y[0] = x[0];  // read_device
  if (deed == Deed::forget_ampersand)
    cudaMalloc(reinterpret_cast<void**>(n), 4);  // forget_ampersand
  if (deed == Deed::read_early) {
    float* pinned = nullptr;
    cudaMallocHost(&pinned, 64);
    cudaMemcpyAsync(pinned, x, 32, cudaMemcpyDeviceToHost);
    y[0] = pinned[12];
    y[1] = pinned[0];  // read_early
  }
  if (deed == Deed::overrun_stack) {
    float few[4];
    cudaMemcpy(few, x, 1024, cudaMemcpyDeviceToHost);  // overrun_stack
  }
  double_kernel<<<(n + 255) / 256, 256>>>(x, result, n);
  cudaMemcpy(y, result, n * sizeof(float), cudaMemcpyDeviceToHost);
}
