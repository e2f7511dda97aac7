#pragma once

#include <string>

// `.vscode/launch.json`, which all three editors read.
namespace cudap::config {

/// Empty members are left out.
struct NewConfiguration {
  /// Empty for one made of the program and the board.
  std::string name;
  std::string board;
  std::string sshConfig;
  std::string program;
  std::string boardProgram;
};

struct Addition {
  std::string name;
  /// False if the file had it already.
  bool added = false;
};

/// Makes the file or extends it. If it throws, the file is as it was.
Addition addConfiguration(const std::string& path, const NewConfiguration& wanted);

}  // namespace cudap::config
