#pragma once

#include <string>
#include <vector>

#include "server/config/launch.hpp"

// These read and extend `.vscode/launch.json`, which all three editors use.
namespace cudap::config {

/// A configuration to add. Its empty members are left out of the file.
struct NewConfiguration {
  /// If the name is empty, one is made from the program and the board.
  std::string name = {};
  std::string board = {};
  std::string sshConfig = {};
  std::string program = {};
  std::string boardProgram = {};
  Build build = {};
  std::string setup = {};
};

struct AddResult {
  std::string name;
  /// This is false if the file had the configuration already.
  bool added = false;
};

/// Creates the file or adds to it. If this throws, the file is unchanged.
AddResult addConfiguration(const std::string& path, const NewConfiguration& wanted);

/// Returns a JSON array of the configurations, each with a name of its own.
std::string configurationsAsJson(const std::vector<NewConfiguration>& all);

/// Returns the folder that editors call ${workspaceFolder}.
HostPath workspaceOf(const std::string& path);

struct SelectedConfiguration {
  std::string name;
  /// This is how many cudap configurations the file has.
  std::size_t outOf = 0;
  Launch launch;
  /// This is the configuration as JSON, with its variables not expanded.
  std::string typed = {};
};

/// Loads the configuration with that name. With no name, it takes cudap's first that launches, or
/// else the first that attaches. Like an editor, it changes the working folder to the workspace,
/// where relative paths and local commands start. Unless `withProgram` is set, the program is left
/// out, so it need not be built yet.
SelectedConfiguration loadConfiguration(const std::string& path, const std::string& name,
                                        bool withProgram = true);

/// Returns the text of a configuration that opens this GPU dump where `chosen` ran.
std::string configurationForDump(const SelectedConfiguration& chosen, const std::string& dump);

}  // namespace cudap::config
