#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "server/config/files/launch_file.hpp"

namespace cudap::config {

/// Recognises a colcon workspace, a CMake project, a Makefile or CUDA files with a `main`. Returns
/// a configuration for each executable, which builds it on the board for debugging. Each is named
/// as its executable, and lacks the board and `build.sync`.
std::vector<NewConfiguration> configurationsFor(const std::filesystem::path& folder);

}  // namespace cudap::config
