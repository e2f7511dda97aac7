#pragma once

#include "server/config/projects/make_variables.hpp"

namespace cudap::config {

struct MakeRule {
  /// A target with `%` in it makes this a pattern rule.
  std::vector<std::string> targets;
  std::vector<std::string> prerequisites;
  /// The lines are not expanded.
  std::vector<std::string> recipe = {};
  /// This is the pattern of the targets, in a rule such as `$(BINS): %: %.cu`.
  std::string staticPattern = {};
};

struct Makefile {
  MakeVariables variables;
  std::vector<MakeRule> rules = {};
};

/// Reads the makefile that make would take in that folder, and those that it includes. It does not
/// run make, since even `make -n` runs commands and may write files.
Makefile readMakefile(const HostPath& folder);

}  // namespace cudap::config
