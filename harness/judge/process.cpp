#include "judge/process.hpp"

#include <fcntl.h>
#include <sched.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <sstream>
#include <system_error>

#include "judge/window.hpp"
#include "runner/wire/mailbox.hpp"

namespace kata::judge {
namespace {

void require_zero(int error, const char* action) {
  if (error != 0)
    throw std::system_error(error < 0 ? errno : error, std::generic_category(), action);
}

/// After this a child inherits no descriptor, and cannot reach ours or our memory through /proc.
void keep_secrets() {
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd"))
    if (const int descriptor = std::stoi(entry.path().filename()); descriptor > STDERR_FILENO)
      fcntl(descriptor, F_SETFD, FD_CLOEXEC);
  require_zero(prctl(PR_SET_DUMPABLE, 0), "hiding the judge's memory");
}

std::vector<char*> variables_to_pass() {
  std::vector<char*> passed;
  for (char** variable = environ; *variable != nullptr; ++variable)
    if (!std::string_view(*variable).starts_with("KATA_")) passed.push_back(*variable);
  passed.push_back(nullptr);
  return passed;
}

}  // namespace

Process::Process(const std::vector<std::string>& command) {
  keep_secrets();
  std::array<int, 2> pipe{};
  require_zero(pipe2(pipe.data(), O_CLOEXEC), "making a pipe");
  output_ = pipe[0];
  fcntl(output_, F_SETFL, O_NONBLOCK);
  // A copy, since a descriptor that is duplicated onto itself may still be closed.
  const int shared = fcntl(window::file(), F_DUPFD_CLOEXEC, wire::window_descriptor + 1);

  std::vector<char*> words(command.size() + 1);
  for (std::size_t i = 0; i < command.size(); ++i) words[i] = const_cast<char*>(command[i].c_str());
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, pipe[1], STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, pipe[1], STDERR_FILENO);
  posix_spawn_file_actions_adddup2(&actions, shared, wire::window_descriptor);
  const int error =
      posix_spawn(&id_, words[0], &actions, nullptr, words.data(), variables_to_pass().data());
  posix_spawn_file_actions_destroy(&actions);
  close(pipe[1]);
  close(shared);
  require_zero(error, "starting the answer's process");
}

Process::~Process() {
  send(SIGKILL);
  if (!status_) waitpid(id_, nullptr, 0);
  close(output_);
}

void Process::pause() const {
  send(SIGSTOP);
  siginfo_t change;
  if (!status_) waitid(P_PID, id_, &change, WSTOPPED | WEXITED | WNOWAIT);
}

void Process::send(int signal) const {
  if (!status_) kill(id_, signal);
}

void Process::keep_off_this_core() const {
  cpu_set_t cores;
  if (status_ || sched_getaffinity(0, sizeof cores, &cores) != 0) return;
  CPU_CLR(sched_getcpu(), &cores);
  sched_setaffinity(id_, sizeof cores, &cores);  // Refused if there is no other.
}

std::optional<int> Process::status() {
  if (int status = 0; !status_ && waitpid(id_, &status, WNOHANG) == id_) status_ = status;
  return status_;
}

void Process::relay_output() const {
  std::array<char, 1 << 16> text;
  const ssize_t count = read(output_, text.data(), text.size());
  if (count <= 0) return;
  std::fwrite(text.data(), 1, count, stdout);
  std::fflush(stdout);
}

Process::Usage Process::usage() const {
  // Counted from the field after the command's name.
  constexpr std::size_t user_ticks = 11, threads = 17, resident_pages = 21;
  std::string line;
  std::getline(std::ifstream("/proc/" + std::to_string(id_) + "/stat"), line, '\0');
  std::istringstream rest(line.substr(line.rfind(')') + 1));
  const std::vector<std::string> fields(std::istream_iterator<std::string>(rest), {});
  if (fields.size() <= resident_pages) return {};
  return {std::stod(fields[user_ticks]) / static_cast<double>(sysconf(_SC_CLK_TCK)),
          std::stoul(fields[resident_pages]) * getpagesize(), std::stoi(fields[threads])};
}

void end_with(int status) {
  std::fflush(stdout);
  if (WIFSIGNALED(status)) {
    std::signal(WTERMSIG(status), SIG_DFL);
    raise(WTERMSIG(status));
  }
  _exit(WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_FAILURE);
}

}  // namespace kata::judge
