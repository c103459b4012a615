// kata_confine [--judge | --answer] [--seconds N] [--user ID] [--read PATH]... [--write PATH]...
//              -- COMMAND
//
// Gives up what a compiler or an answer must not have, and becomes the command. With a path, it
// also applies Landlock. It writes a newline to KATA_REPORT_FD once all is in force, which is how
// the grader tells a sandbox that failed from a command that did.

#include <getopt.h>
#include <grp.h>
#include <linux/capability.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <optional>
#include <stdexcept>

#include "runner/confine/confine.hpp"

namespace kata::sandbox {
namespace {

struct Request {
  Subject subject = Subject::tool;
  rlim_t seconds = RLIM_INFINITY - 2;
  std::optional<uid_t> user;
  Access access;
  char** command = nullptr;
};

Request parse(int argc, char** argv) {
  const std::array<option, 7> options{{{"answer", no_argument, nullptr, 'a'},
                                       {"judge", no_argument, nullptr, 'j'},
                                       {"seconds", required_argument, nullptr, 's'},
                                       {"user", required_argument, nullptr, 'u'},
                                       {"read", required_argument, nullptr, 'r'},
                                       {"write", required_argument, nullptr, 'w'}}};
  Request request;
  for (int found = 0; (found = getopt_long(argc, argv, "+", options.data(), nullptr)) != -1;) {
    if (found == 'a') request.subject = Subject::answer;
    if (found == 'j') request.subject = Subject::judge;
    if (found == 's') request.seconds = std::stoul(optarg);
    if (found == 'u') request.user = std::stoul(optarg);
    if (found == 'r') request.access.reads.emplace_back(optarg);
    if (found == 'w') request.access.writes.emplace_back(optarg);
    if (found == '?') throw std::invalid_argument("unknown option");
  }
  if (optind == argc) throw std::invalid_argument("no command");
  request.command = argv + optind;
  return request;
}

/// The first process of a namespace ignores most signals, so the command must be its child.
/// The parent keeps a copy of the environment, with the report's token, and so hides its memory.
void continue_in_child() {
  checked(prctl(PR_SET_DUMPABLE, 0), "hiding the environment");
  const pid_t child = checked(fork(), "fork");
  if (child == 0) return;
  int status = 0;
  while (checked(wait(&status), "wait") != child) {  // It inherits every orphan, too.
  }
  _exit(WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status));
}

void lower_limit(int resource, rlim_t soft, rlim_t hard) {
  rlimit limit{};
  checked(getrlimit(resource, &limit), "getrlimit");
  limit = {std::min(soft, limit.rlim_max), std::min(hard, limit.rlim_max)};
  checked(setrlimit(resource, &limit), "setrlimit");
}

/// Hands the working folder over too. The group takes the user's number.
void become(uid_t user) {
  checked(chown(".", user, user), "handing the folder to another user");
  checked(setgroups(0, nullptr), "setgroups");
  checked(setgid(user), "setgid");
  checked(setuid(user), "setuid");
}

/// nvcc names its files by process number, which in namespaces is the same for two at once.
void make_temporary_folder() {
  std::string name = std::filesystem::current_path() / "temporary-XXXXXX";
  checked(mkdtemp(name.data()) == nullptr ? -1 : 0, name);
  setenv("TMPDIR", name.c_str(), 1);
}

void drop_privileges() {
  checked(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), "no_new_privs");
  __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
  std::array<__user_cap_data_struct, _LINUX_CAPABILITY_U32S_3> none{};
  checked(syscall(SYS_capset, &header, none.data()), "dropping capabilities");
}

void confine(const Request& request) {
  if (getpid() == 1) continue_in_child();
  lower_limit(RLIMIT_CPU, request.seconds, request.seconds + 2);
  lower_limit(RLIMIT_CORE, 0, 0);
  lower_limit(RLIMIT_NOFILE, 1024, 1024);
  if (request.user) become(*request.user);
  drop_privileges();
  if (request.subject == Subject::tool) make_temporary_folder();
  checked(prctl(PR_SET_PDEATHSIG, SIGKILL), "ending with the grader");
  if (!request.access.reads.empty() || !request.access.writes.empty())
    restrict_files(request.access);
  restrict_system_calls(request.subject);
}

}  // namespace
}  // namespace kata::sandbox

int main(int argc, char** argv) try {
  using namespace kata::sandbox;
  const Request request = parse(argc, argv);
  confine(request);
  checked(access(request.command[0], X_OK), request.command[0]);
  if (const char* report = std::getenv("KATA_REPORT_FD"))
    checked(write(std::stoi(report), "\n", 1), "KATA_REPORT_FD");
  return checked(execv(request.command[0], request.command), request.command[0]);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return EXIT_FAILURE;
}
