#pragma once

#include <string>

namespace cudap::config {

/// A launch configuration as it stands once the board is ready: all that gdb needs to be told.
/// Paths are on gdb's machine.
struct Target {
  /// Empty for a GPU dump alone.
  std::string program;
  /// To attach to; and why that might fail, as far as the board's state tells.
  int processId = 0;
  std::string attachAdvice;
  /// The launch prefix holds the process, which has yet to become the program.
  bool held = false;
  /// These need no quoting.
  std::string coreFile;
  std::string gpuCoreFile;
  /// A command that becomes the program.
  std::string wrapper;
  /// A shell line whose input and output are the debug server's. Empty if gdb runs the program
  /// itself.
  std::string serverCommand;
  /// gdb has served the run before this one, and has its server still.
  bool connected = false;
  /// For messages.
  std::string serverName;
  /// A file with the user's initCommands. Empty if there are none.
  std::string initScript;
  /// If gdb is not on the board: the folder that stands for the board's root, and the program's
  /// working folder within it.
  std::string sysroot;
  std::string cwd;
};

}  // namespace cudap::config
