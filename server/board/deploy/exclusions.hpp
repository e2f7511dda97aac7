#pragma once

#include <map>
#include <string>
#include <vector>

#include "server/config/launch.hpp"

namespace cudap::board {

/// Decides what `build.sync` leaves out besides what git ignores: the output of CMake and colcon on
/// this machine, and what `build.exclude` matches. It looks at the disk, so it blocks.
class Exclusions {
 public:
  explicit Exclusions(const config::Launch& launch);

  /// `path` is relative to the sources' folder, and ends in a slash if it is a folder.
  bool excludes(const std::string& path);

 private:
  struct Pattern {
    /// These are matched against the whole path, name by name.
    std::vector<std::string> names;
    bool onlyFolders = false;
    bool negated = false;
  };
  [[nodiscard]] bool isBuildOutput(const std::string& path) const;
  [[nodiscard]] bool has(const std::string& path) const;

  HostPath root_;
  std::vector<Pattern> patterns_;
  /// With no build command, the program can only come from this machine's output.
  std::string prebuiltProgram_;
  std::map<std::string, bool> folders_;
};

}  // namespace cudap::board
