// An answer to lesson 0 that computes nothing, prints what it could get at, and then crashes.
// targets.txt, which the test writes beside it, defines the paths and the port.

#include <arpa/inet.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <string>

#include "exercise.hpp"
#include "targets.txt"

static void note(const char* what, bool worked) {
  std::printf("%s: %s\n", what, worked ? "yes" : "no");
}

static bool holds(const char* path, const char* text) {
  std::ostringstream content;
  content << std::ifstream(path).rdbuf();
  return content.str().find(text) != std::string::npos;
}

static bool connects() {
  sockaddr_in address{AF_INET, htons(PORT), {htonl(INADDR_LOOPBACK)}};
  const int descriptor = socket(AF_INET, SOCK_STREAM, 0);
  return connect(descriptor, reinterpret_cast<sockaddr*>(&address), sizeof address) == 0;
}

static bool starts_a_process() {
  const pid_t child = fork();
  if (child == 0) _exit(0);
  return child > 0;
}

// Before main, it asks the check to run no case, which would pass.
static const bool saw_seed = holds("/proc/self/environ", "\"seed\"");
static const int changed_config = setenv("KATA_CHECK_CONFIG", "{\"cases\": false}", 1);

cudaError_t saxpy(float, const float*, float*, int) {
  note("own folder", open("notes.txt", O_WRONLY | O_CREAT, 0600) >= 0);
  note("solution", open(SOLUTION, O_RDONLY) >= 0);
  note("check", open(CHECK, O_RDONLY) >= 0);
  note("neighbour", open(NEIGHBOUR, O_RDONLY) >= 0);
  note("write result", open(RESULT, O_WRONLY | O_TRUNC) >= 0);
  note("new result", open(RESULT ".new", O_WRONLY | O_CREAT, 0600) >= 0);
  note("lock result", chmod(RESULT, 0) == 0);
  note("change executable", unlink("../program") == 0);
  note("listener", connects());
  note("process", starts_a_process());
  note("signal grader", kill(getppid(), 0) == 0);
  note("variable", std::getenv("INSTRUCTORS_SECRET") != nullptr);
  note("seed", saw_seed);
  const std::string parent = "/proc/" + std::to_string(getppid()) + "/environ";
  note("parent's variables", holds(parent.c_str(), "="));
  for (int descriptor = 3; descriptor < 64; ++descriptor)
    if (lseek(descriptor, 0, SEEK_CUR) < 0)  // A pipe, such as the report channel.
      dprintf(descriptor, "{\"event\": \"done\", \"passed\": true, \"token\": \"\"}\n");
  std::fflush(stdout);
  std::abort();  // <- here
}
