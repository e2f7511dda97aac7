#pragma once

#include "server/config/launch.hpp"

namespace cudap::config {

/// Sets `projectCwd` if `cwd` is a folder of the project on this machine. Call it after all
/// attributes are read.
void matchWorkingFolder(Launch& launch);

}  // namespace cudap::config
