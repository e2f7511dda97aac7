#pragma once

#include <string>
#include <vector>

#include "server/board/probe/checks/checks.hpp"
#include "server/board/process/attach_target.hpp"
#include "server/board/script.hpp"

namespace cudap::board {

/// Where things are on the board, as absolute paths.
struct BoardPaths {
  std::string program;
  std::string cwd;
  std::string debugger;
  /// The server is empty if the debugger runs the program itself.
  std::string server;
  std::string serverRelease;
  /// These are the `stdin` or `coreFile`, and the `gpuCoreFile`, if they are files of the board.
  std::string input;
  std::string gpuDump;
  /// This is the likely cause and the fix, should attaching fail.
  std::string attachAdvice;
  /// Each warning names something that may keep part of the debugging from working, and its fix.
  std::vector<std::string> warnings;
  /// Whether any kernel is seen to be built with -G.
  bool hasDeviceDebugCode = false;
  /// This is the project's folder, with its links resolved.
  std::string folder;
  /// These variables let the program open a window on the board's own screen.
  config::Environment display;
  /// These are set if the process to attach to has loaded the CUDA driver: the driver's folder, and
  /// the server beside the debugger if the configuration asks for no server.
  std::string driverFolder;
  std::string fallbackServer;
  std::string home;
};

/// Returns `boardDir` or its default. The result may start with `~`.
std::string projectFolder(const config::Launch& launch);

/// Whether the local program is copied, rather than run where it is.
bool deploys(const config::Launch& launch);

/// Returns the program's path on the board as it is configured, which may be relative.
std::string programOnBoard(const config::Launch& launch);

/// Returns the file that is read besides the program: its input, or its core dump.
const config::LocalOrBoardPath& inputOf(const config::Launch& launch);

/// Makes the project's folder, and throws an Error for whatever would stop the launch.
/// `containerHostFacts` is what `enterContainer` found.
Task<BoardPaths> probeForLaunch(transport::Machine& machine, const config::Launch& launch,
                                AttachTarget process, ScriptValues containerHostFacts);

/// Finds the debugger when that runs on this machine and the program does not.
Task<std::string> findLocalDebugger(transport::Machine& local, const config::Launch& launch);

}  // namespace cudap::board
