#pragma once

#include <string>
#include <vector>

#include "server/support/path.hpp"

namespace cudap::board {

/// Returns the files under a folder that git tracks or would not ignore, by their paths from there.
/// A repository inside it is listed as one folder. A .gitignore applies even outside a repository.
/// `warnings` gets one for a repository that cannot be read. This blocks, and throws Error.
std::vector<std::string> filesNotIgnored(const HostPath& folder,
                                         std::vector<std::string>& warnings);

}  // namespace cudap::board
