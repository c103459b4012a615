#include "scenario.hpp"

#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <string_view>

#include "simulator/control.hpp"

namespace {

/// The last one, since a finding's facts come before its own fields.
std::string field(std::string_view line, const std::string& name) {
  const std::size_t start = line.rfind('"' + name + "\":\"") + name.size() + 4;
  return std::string(line.substr(start, line.find('"', start) - start));
}

std::string summary_of(std::string_view line) {
  if (line.starts_with("line ")) return std::string(line.substr(0, line.size() - 1));
  if (line.find(R"("event":"finding")") == std::string_view::npos) return "";
  return field(line, "kind") + "." + field(line, "variant") +
         (field(line, "severity") == "warning" ? "?" : "");
}

}  // namespace

std::string found(const std::function<void()>& scenario) {
  std::FILE* log = fdopen(memfd_create("findings", 0), "r");
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) {
    const rlimit no_core{0, 0};
    setrlimit(RLIMIT_CORE, &no_core);
    std::signal(SIGSEGV, SIG_DFL);  // Else doctest would report the child's crash as its own.
    dup2(fileno(log), STDERR_FILENO);
    scenario();
    kata::sim::take_activity();
    _exit(0);
  }
  int status = 0;
  waitpid(child, &status, 0);

  std::string summary;
  const auto add = [&](const std::string& word) {
    if (!word.empty()) summary += (summary.empty() ? "" : " ") + word;
  };
  std::fseek(log, 0, SEEK_SET);
  for (char line[1 << 14]; std::fgets(line, sizeof line, log) != nullptr;) add(summary_of(line));
  std::fclose(log);
  if (WIFSIGNALED(status)) add("signal " + std::to_string(WTERMSIG(status)));
  return summary;
}

void expect(bool holds, int line) {
  if (!holds) std::fprintf(stderr, "line %d\n", line);
}

float* device_floats(std::size_t count) {
  void* memory = nullptr;
  cudaMalloc(&memory, count * sizeof(float));
  return static_cast<float*>(memory);
}

float* pinned_floats(std::size_t count) {
  void* memory = nullptr;
  cudaMallocHost(&memory, count * sizeof(float));
  return static_cast<float*>(memory);
}

float* managed_floats(std::size_t count) {
  void* memory = nullptr;
  cudaMallocManaged(&memory, count * sizeof(float));
  return static_cast<float*>(memory);
}

cudaStream_t new_stream(unsigned flags) {
  cudaStream_t stream = nullptr;
  cudaStreamCreateWithFlags(&stream, flags);
  return stream;
}

cudaEvent_t new_event(unsigned flags) {
  cudaEvent_t event = nullptr;
  cudaEventCreateWithFlags(&event, flags);
  return event;
}
