#pragma once

#include <string>

#include "server/board/probe.hpp"
#include "server/config/launch.hpp"

namespace cudap::board {

/// The shell script through which gdb starts the program, with its arguments, environment, folder
/// and terminal. GDB 7.12 can pass none of these to a server intact.
std::string launcherScript(const config::Launch& launch, const Layout& layout,
                           const std::string& terminal, const std::string& token);

}  // namespace cudap::board
