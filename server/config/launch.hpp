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

/// A checked launch configuration. attributes.cpp says what each member means.
///
/// Paths on this machine are absolute. Paths on the board are as typed, since only the board knows
/// its home folder. An empty path was not given.
struct Launch {
  std::optional<BoardAddress> board;
  std::string sshConfig;
  std::string identityFile;
  bool prompts = false;

  std::string program;
  std::string boardDir;
  std::string boardProgram;
  std::vector<std::string> args;
  /// No value unsets the variable.
  std::map<std::string, std::optional<std::string>> env;
  std::string cwd;
  bool stopAtEntry = false;
  /// Without "SIG".
  std::string stopSignal = "INT";

  bool debuggerOnHost = false;
  std::string debuggerPath;
  std::string serverPath;
  SourceMap sourceMap;
  AutoResume autoResume;
  std::vector<std::string> initCommands;
  std::string logFile;

  /// Whether gdb and the program are on different machines.
  [[nodiscard]] bool debugsFromHost() const { return debuggerOnHost && board; }
};

}  // namespace cudap::config
