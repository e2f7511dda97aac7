#pragma once

#include "server/config/launch.hpp"

namespace cudap::config {

/// Takes `set env`, `unset env`, `set args` and `set cwd` from the user's gdb commands into the
/// launch. gdb's own settings would be lost, since cudap's launcher starts the program. Call it
/// after all attributes are read.
void applyStartupCommands(Launch& launch);

}  // namespace cudap::config
