#pragma once

#include <string>

#include "server/support/path.hpp"

// These functions choose where to store the files that a subcommand downloads.
namespace cudap::tools {

/// Makes `.cudap` in the workspace, which git ignores, and returns its absolute path.
HostPath projectStateFolder();

/// Returns a path with no extension, such as FOLDER/app-20250131-174500, that no earlier result
/// uses. It creates the folder, which defaults to `projectStateFolder`.
std::string resultStem(const std::string& folder, const std::string& program);

}  // namespace cudap::tools
