#include "simulator/machine/names.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <memory>

#include "simulator/machine/code.hpp"

namespace kata::sim {
namespace {

using MallocText = std::unique_ptr<char, decltype(&std::free)>;

/// With -rdc, nvcc puts `__nv_static_N_`, N characters that name the file, and `_` before the
/// symbol of what is static.
std::string_view without_file_prefix(std::string_view symbol) {
  constexpr std::string_view prefix = "__nv_static_";
  if (!symbol.starts_with(prefix)) return symbol;
  std::size_t length = 0;
  const char* digits_end = std::from_chars(&symbol[prefix.size()], symbol.end(), length).ptr;
  return symbol.substr(std::min(digits_end - symbol.begin() + length + 2, symbol.size()));
}

std::string demangle(std::string_view symbol) {
  symbol = without_file_prefix(symbol);
  std::string text(symbol);
  if (!symbol.starts_with("_Z")) return text;
  const MallocText plain(abi::__cxa_demangle(text.c_str(), nullptr, nullptr, nullptr), std::free);
  return plain ? plain.get() : text;
}

std::string real_path(const std::string& path) {
  const MallocText real(realpath(path.c_str(), nullptr), std::free);
  return real ? real.get() : path;
}

}  // namespace

std::string kernel_name(std::string_view symbol) {
  std::string name = demangle(symbol);
  constexpr std::string_view anonymous = "(anonymous namespace)::";
  for (std::size_t at = 0; (at = name.find(anonymous)) != std::string::npos;)
    name.erase(at, anonymous.size());
  if (name.starts_with("void ")) name.erase(0, 5);
  if (name.starts_with("_INTERNAL_")) name.erase(0, name.find("::") + 2);
  if (!name.ends_with(')')) return name;
  int depth = 0;
  for (std::size_t i = name.size(); i-- > 0;) {
    depth += (name[i] == ')') - (name[i] == '(');
    if (depth == 0) return name.substr(0, i);
  }
  return name;
}

std::string variable_name(std::string_view symbol) {
  const std::string name = demangle(symbol.substr(0, symbol.find('$', 1)));
  const std::size_t scope = name.rfind("::");
  return scope == std::string::npos ? name : name.substr(scope + 2);
}

bool is_toolkit_file(const std::string& path) {
  static const std::string headers = real_path(KATA_TOOLKIT_HEADERS) + '/';
  const std::string real = real_path(path);
  return real.starts_with(headers) || real.starts_with("/usr/include/") ||
         real.starts_with("/usr/lib/gcc/") || real.find("/include/c++/") != std::string::npos;
}

events::SourceLine own_line(const std::vector<events::SourceLine>& frames) {
  const auto own = std::ranges::find_if(
      frames, [](const events::SourceLine& frame) { return !is_toolkit_file(frame.file); });
  if (own != frames.end()) return *own;
  return frames.empty() ? events::SourceLine{} : frames.back();
}

}  // namespace kata::sim
