/// @file
/// Restrictions that a process lays on itself. They cannot be lifted, and they outlast `exec`.
#pragma once

#include <cerrno>
#include <string>
#include <system_error>
#include <vector>

namespace kata::sandbox {

enum class Subject { tool, judge, answer };

/// Files and folders, each with all that lies under it.
struct Access {
  std::vector<std::string> reads;
  std::vector<std::string> writes;
};

/// Puts every other file out of reach, with Landlock.
void restrict_files(const Access& access);

/// Refuses the system calls that reach a network, another process or a file's attributes.
/// A judge may signal its runner. An answer is also kept to one process, from making folders and
/// links, and from the GPU.
void restrict_system_calls(Subject subject);

/// Returns what a system call returned, or throws its error.
template <class Result>
Result checked(Result result, const std::string& what) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), what);
  return result;
}

}  // namespace kata::sandbox
