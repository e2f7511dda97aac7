#pragma once

#include <string>
#include <vector>

#include "server/config/launch.hpp"

// What gdb is told of its target once the board is ready. Paths are on gdb's machine.
namespace cudap::debugger {

struct Program {
  /// This is empty for a GPU dump alone.
  std::string path = {};
  /// gdb starts the program through this command, if it is not empty.
  std::string execWrapper = {};
  /// This file has the user's initCommands. It is empty if there are none.
  std::string initScript = {};
  /// The files of the user's Python printers.
  std::vector<std::string> printers = {};
  /// These folders have separate files of debug information.
  std::vector<std::string> debugFolders = {};
  /// The program starts in this folder, if that is known.
  std::string cwd = {};
  /// These files and folders have been copied to the board. Both paths are absolute.
  std::vector<config::Deployment> copies = {};
  /// Whether the path is only that of a shell, which becomes the user's script.
  bool isScriptShell = false;
  /// Whether a file that gdb cannot load is tolerated. The failure to attach then tells why.
  bool optional = false;
  /// Whether gdb has served the run before this one.
  bool gdbReused = false;
};

struct RunningProcess {
  int id = 0;
  /// Why an attach might fail, as far as the board's state tells.
  std::string attachAdvice;
  /// Whether the process has loaded the CUDA driver.
  bool hasDriver = false;
  /// Whether the launch prefix holds the process, which has yet to become the program.
  bool stoppedBeforeExec = false;
};

/// One of the two may be empty. Neither needs quoting.
struct CoreFiles {
  std::string host;
  std::string gpu;
};

struct Gdbserver {
  /// The input and output of this shell line are the server's.
  std::string command;
  /// Messages call the server by this name.
  std::string name;
};

/// These folders are for a gdb that does not run on the board.
struct Sysroot {
  /// This stands for the board's root.
  std::string folder;
  /// This stands for the program's working folder.
  std::string cwd;
  /// This has the driver of the process to attach to. It is empty if there is no such driver.
  std::string driverFolder = {};
};

}  // namespace cudap::debugger
