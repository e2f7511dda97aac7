#pragma once

#include <set>

#include "server/config/projects/project_files.hpp"

namespace cudap::config {

/// What a Makefile builds, and how its recipes name the compilers.
struct MakeProject {
  struct Program {
    Executable executable;
    /// This target builds it. It is empty if plain `make` does.
    std::string goal;
  };
  std::vector<Program> programs = {};
  /// These are the paths of the executables and libraries.
  std::set<std::string> products = {};
  /// Each is the first word of a command, as it is typed: `$(NVCC)`, `nvcc` or a path.
  std::set<std::string> cudaCompilers = {};
  /// These are only the host compilers that some command runs with no `-g`.
  std::set<std::string> hostCompilers = {};
  /// Whether the compilers tell make which headers each source reads.
  bool tracksHeaders = true;
};

MakeProject readMakeProject(const HostPath& folder);

}  // namespace cudap::config
