#pragma once

#include <set>

#include "server/config/projects/project_files.hpp"

namespace cudap::config {

/// What a debug build of a CMake project makes, and which settings can reach its compilers.
struct CMakeProject {
  std::vector<Executable> executables = {};
  /// These patterns match what the build writes outside its own folder.
  std::vector<std::string> productsAmongSources = {};
  /// Whether CUDA is one of its languages, and whether it builds with the older module FindCUDA.
  bool hasCudaLanguage = false;
  bool usesFindCuda = false;
  /// The type is in upper case. It is "DEBUG" unless the project insists on another.
  std::string buildType = {};
  /// The project sets these variables with no regard for a value from the command line.
  std::set<std::string> overwritten = {};
};

/// Follows the CMakeLists.txt in `sources` as far as that can be done without running CMake, which
/// would need the board's compilers and packages. Both paths start in `folder`.
CMakeProject readCMakeProject(const HostPath& folder, const std::string& sources,
                              const std::string& buildFolder);

}  // namespace cudap::config
