// The constants are the kernel's ABI. They stand here because a cluster's headers are often older
// than its kernel.

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdint>

#include "runner/confine/confine.hpp"

namespace kata::sandbox {
namespace {

constexpr long create_ruleset = 444, add_rule = 445, restrict_self = 446;
constexpr int ask_for_version = 1, path_beneath = 1;

using Rights = std::uint64_t;
constexpr Rights execute = 1 << 0, write_file = 1 << 1, read_file = 1 << 2, read_folder = 1 << 3,
                 move_across_folders = 1 << 13, truncate_file = 1 << 14;
constexpr Rights first_version_rights = (1 << 13) - 1;
constexpr Rights file_rights = execute | write_file | read_file | truncate_file;

struct [[gnu::packed]] PathRule {
  Rights allowed;
  std::int32_t descriptor;
};

void allow(long ruleset, const std::string& path, Rights rights) {
  const int descriptor = checked(open(path.c_str(), O_PATH | O_CLOEXEC), path);
  struct stat status = {};
  checked(fstat(descriptor, &status), path);
  const PathRule rule{S_ISDIR(status.st_mode) ? rights : rights & file_rights, descriptor};
  checked(syscall(add_rule, ruleset, path_beneath, &rule, 0), path);
  close(descriptor);
}

}  // namespace

void restrict_files(const Access& access) {
  const long version = checked(syscall(create_ruleset, nullptr, 0, ask_for_version),
                               "the kernel offers no Landlock");
  const Rights all = first_version_rights | (version >= 2 ? move_across_folders : 0) |
                     (version >= 3 ? truncate_file : 0);
  const long ruleset = checked(syscall(create_ruleset, &all, sizeof all, 0), "Landlock");
  for (const std::string& path : access.reads)
    allow(ruleset, path, execute | read_file | read_folder);
  for (const std::string& path : access.writes) allow(ruleset, path, all);
  checked(syscall(restrict_self, ruleset, 0), "Landlock");
  close(static_cast<int>(ruleset));
}

}  // namespace kata::sandbox
