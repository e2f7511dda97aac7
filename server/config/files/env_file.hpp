#pragma once

#include <string>
#include <vector>

#include "server/config/launch.hpp"

namespace cudap::config {

/// Skips a malformed line, with a warning that has its number but not its text, which may be a
/// secret.
Environment readEnvFile(const std::string& path, std::vector<std::string>& warnings);

}  // namespace cudap::config
