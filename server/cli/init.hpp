#pragma once

#include <optional>
#include <string>

namespace cudap::cli {

struct InitOptions {
  /// Empty for this machine; absent if it must be asked for.
  std::optional<std::string> board;
  std::optional<std::string> program;
  bool onBoard = false;
  std::string name;
  std::string sshConfig;
  std::string file = ".vscode/launch.json";
};

/// `cudap init`. Throws Error.
void init(InitOptions options);

}  // namespace cudap::cli
