#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "server/config/auto_resume.hpp"
#include "server/config/source_map.hpp"

namespace cudap::config {

struct BoardAddress {
  std::string user;
  std::string host;
  std::optional<int> port;
};

/// No value unsets the variable.
using Environment = std::map<std::string, std::optional<std::string>>;

/// One console or MI command, for when the program is loaded.
struct SetupCommand {
  std::string text;
  bool ignoreFailure = false;
};

/// A checked launch configuration. attributes.cpp says what each member means.
///
/// Paths on this machine are absolute. Paths on the board are as typed, since only the board knows
/// its home folder. An empty path was not given.
struct Launch {
  std::optional<BoardAddress> board;
  std::string sshConfig;
  std::string identityFile;
  std::string passwordCommand;
  bool prompts = false;

  std::string program;
  std::string boardDir;
  std::string boardProgram;
  std::vector<std::string> args;
  Environment env;
  std::string cwd;
  bool stopAtEntry = false;
  /// Without "SIG".
  std::string stopSignal = "INT";

  bool debuggerOnHost = false;
  std::string debuggerPath;
  std::vector<std::string> debuggerArgs;
  std::string serverPath;
  SourceMap sourceMap;
  AutoResume autoResume;
  bool breakOnLaunch = false;
  std::string onApiError;
  std::vector<std::string> initCommands;
  std::vector<SetupCommand> setupCommands;
  std::string logFile;

  /// What the user should know of how the configuration was understood.
  std::vector<std::string> warnings;

  /// Whether gdb and the program are on different machines.
  [[nodiscard]] bool debugsFromHost() const { return debuggerOnHost && board; }
};

}  // namespace cudap::config
