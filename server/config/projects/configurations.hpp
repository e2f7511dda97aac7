#pragma once

#include <string>
#include <vector>

#include "server/config/files/launch_file.hpp"
#include "server/support/path.hpp"

namespace cudap::config {

/// Recognises a colcon workspace, a CMake project, a Makefile or CUDA files with a `main`. Returns
/// a configuration for each executable, which builds it on the board for debugging. Each is named
/// as its executable, and lacks the board and `build.sync`.
std::vector<NewConfiguration> configurationsFor(const HostPath& folder);

}  // namespace cudap::config
