#pragma once

#include <CLI/CLI.hpp>

#include "server/support/path.hpp"
#include "server/tools/config_selector.hpp"

// Each subcommand has its own file in this folder. A subcommand that fails throws an Error.
namespace cudap::cli {

void addDoctor(CLI::App& app);
void addInit(CLI::App& app);
void addHeaders(CLI::App& app);
void addMemcheck(CLI::App& app);
void addProfile(CLI::App& app);
void addRun(CLI::App& app);
void addTerminal(CLI::App& app);

/// Adds `--config` and `--name`. `selector` must outlive the parsing.
inline void addConfigSelector(CLI::App& command, tools::ConfigSelector& selector) {
  command.add_option("--config", selector.file, "In place of .vscode/launch.json")
      ->type_name("FILE");
  command.add_option("--name", selector.name, "The configuration; by default, cudap's first")
      ->type_name("NAME");
}

/// Adds `--output`, and stores it in `folder` as an absolute path. `folder` must outlive the
/// parsing.
inline void addOutput(CLI::App& command, std::string& folder, const std::string& what) {
  command
      .add_option_function<std::string>(
          "--output",
          [&folder](const std::string& typed) {
            if (!typed.empty()) folder = absoluteHostPath(typed);
          },
          "Where " + what + "; by default, .cudap in the project")
      ->type_name("FOLDER");
}

/// Makes cudap exit with this status without printing a message.
inline void exitWith(int status) {
  if (status != 0) throw CLI::RuntimeError(status);
}

}  // namespace cudap::cli
