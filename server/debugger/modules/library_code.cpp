#include "server/debugger/modules/library_code.hpp"

#include <algorithm>
#include <array>

#include "server/debugger/variables/expression.hpp"
#include "server/support/text.hpp"
#include "server/support/wildcards.hpp"

namespace cudap::debugger {
namespace {

/// /usr/src, /opt and the toolkit's samples are not here, since people keep their projects there.
constexpr std::array systemFolders = {"usr/include",
                                      "usr/lib",
                                      "usr/local/include",
                                      "usr/local/lib",
                                      "usr/lib64",
                                      "/lib",
                                      "/lib64",
                                      "/usr/*-linux-*",
                                      "/usr/local/cuda*/include",
                                      "/opt/nvidia/*/include",
                                      "/opt/ros",
                                      "targets/*-linux*",
                                      "include/c++",
                                      "lib/gcc",
                                      "lib/clang",
                                      "site-packages",
                                      "dist-packages"};

/// A pattern matches a file or a folder above it. Unless it starts with a slash, it may start at
/// any name in the path.
bool matchesPath(std::string pattern, std::string_view path) {
  while (pattern.size() > 1 && pattern.ends_with('/')) pattern.pop_back();
  for (;; path.remove_prefix(path.find('/') + 1)) {
    for (std::size_t end = 0; end != path.npos;) {
      end = path.find('/', end + 1);
      if (matchesWildcards(pattern, path.substr(0, end))) return true;
    }
    if (pattern.starts_with('/') || !contains(path, "/")) return false;
  }
}

}  // namespace

bool LibraryCode::has(const std::string& builtPath) const {
  if (!patterns_.only || builtPath.empty()) return false;
  if (const auto known = answers_.find(builtPath); known != answers_.end()) return known->second;
  const std::string built = BoardPath(builtPath).normal();
  const std::string local = sourceMap_.toLocal(builtPath);
  const auto names = [&](const std::string& pattern) {
    // "${workspaceFolder}/third_party" has backslashes on Windows, which escape nothing there.
    const HostPath asLocal = pattern;
    return matchesPath(pattern, built) ||
           matchesPath(asLocal.isAbsolute() ? asLocal.string() : pattern, local);
  };
  const bool isSystems = std::ranges::any_of(
      systemFolders, [&](const char* folder) { return matchesPath(folder, built); });
  return answers_[builtPath] = (isSystems || std::ranges::any_of(patterns_.excluded, names)) &&
                               std::ranges::none_of(patterns_.included, names);
}

bool mayCallUserCode(std::string_view function) {
  if (contains(function, "function<") || contains(function, "(*)")) return true;
  const std::string_view ownNamespace = function.substr(0, function.find("::"));
  for (std::size_t at = function.find('<'); at < function.size(); ++at) {
    const std::string_view rest = function.substr(at);
    const std::string_view name(rest.begin(), std::ranges::find_if_not(rest, isNameCharacter));
    const bool isForeign = !name.empty() && function[at - 1] != ':' && name != ownNamespace &&
                           name != "std" && name != "cuda" && !isKeyword(name) &&
                           (name.front() < '0' || name.front() > '9');
    if (isForeign) return true;
    at += name.size();
  }
  return false;
}

}  // namespace cudap::debugger
