#pragma once

#include <string>

#include "server/config/launch.hpp"
#include "transport/machine.hpp"

namespace cudap::board {

/// Where things are on the board, as absolute paths.
struct Layout {
  std::string program;
  std::string cwd;
  std::string debugger;
  /// Empty if the debugger runs the program itself.
  std::string server;
  std::string serverRelease;
  /// Of the board's copy of the program; empty if that plainly differs or is missing.
  std::string programSha256;
};

/// Whether the local program is copied, rather than run where it is.
bool deploys(const config::Launch& launch);

/// Makes the project's folder, and throws an Error for whatever would stop the launch.
Task<Layout> probe(transport::Machine& machine, const config::Launch& launch);

/// For a debugger that runs on this machine while the program does not.
Task<std::string> findDebuggerHere(transport::Machine& here, const config::Launch& launch);

}  // namespace cudap::board
