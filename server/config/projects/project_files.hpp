#pragma once

#include <string>
#include <vector>

#include "server/support/path.hpp"

// The readers of build files share these. Paths start in the project's folder.
namespace cudap::config {

struct Executable {
  /// The build system calls it by this name.
  std::string name;
  std::string path;
};

/// Stands for a value that only a real build can tell. No real name or path has it.
inline constexpr const char* unknownValue = "\x01";

/// Returns the text with no byte order mark, and with a line feed at each line's end. It is empty
/// if there is no such file, as when the build has yet to make it.
std::string readBuildFile(const HostPath& path);

/// Returns the paths that a shell pattern matches, in order.
std::vector<std::string> filesMatching(const HostPath& folder, const std::string& pattern);

/// Returns the files under `start` whose names match, in order. It leaves out hidden folders, and
/// those that CMake or colcon has marked.
std::vector<std::string> filesNamed(const HostPath& folder, const std::string& start,
                                    const std::string& pattern);

}  // namespace cudap::config
