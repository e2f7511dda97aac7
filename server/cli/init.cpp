#include <algorithm>
#include <filesystem>
#include <iostream>
#include <optional>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "server/cli/subcommands.hpp"
#include "server/config/files/launch_file.hpp"
#include "server/config/host_limits.hpp"
#include "server/config/projects/configurations.hpp"
#include "server/config/values.hpp"
#include "server/support/error.hpp"
#include "server/support/text.hpp"
#include "transport/local/system/system.hpp"
#include "transport/local/tty.hpp"

namespace cudap::cli {
namespace {

namespace fs = std::filesystem;

struct InitOptions {
  /// The board is empty for this machine, and absent if the user must be asked for it.
  std::optional<std::string> board;
  std::string program;
  bool onBoard = false;
  bool print = false;
  std::string target;
  std::string name;
  std::string sshConfig;
  std::string file = ".vscode/launch.json";
};

using NewConfigurations = std::vector<config::NewConfiguration>;

bool canAsk(const InitOptions& options) { return !options.print && transport::inputIsTerminal(); }

std::string ask(const InitOptions& options, const char* question) {
  if (!canAsk(options)) {
    throw Error(Error::Kind::Configuration,
                options.print ? "--print asks nothing." : "There is no terminal to ask on.",
                "Name the board, and any program: cudap init nvidia@orin.local build/app");
  }
  std::cout << question << std::flush;
  const std::optional<std::string> answer = transport::readTypedLine();
  if (!answer) throw Error(Error::Kind::Cancelled, "Nothing was written.");
  return std::string(trimmed(*answer));
}

/// Writes a path in the project relative to ${workspaceFolder}, so that launch.json can be shared.
std::string portable(const HostPath& path, const InitOptions& options) {
  const HostPath workspace = config::workspaceOf(options.file);
  // A link such as build/ may lead out of the project, or the project be reached through one.
  for (const HostPath& candidate : {path, HostPath(fs::weakly_canonical(path))}) {
    if (const std::optional<std::string> way = candidate.within(workspace))
      return *way == "." ? "${workspaceFolder}" : "${workspaceFolder}/" + *way;
  }
  return path;
}

std::string portableFile(const std::string& typed, const InitOptions& options) {
  if (typed.empty() || typed.starts_with("${")) return typed;
  const HostPath path = absoluteHostPath(typed).normal();
  if (fs::is_directory(path)) {
    throw Error(Error::Kind::Configuration, fmt::format("{} is a folder.", typed), "Name a file.");
  }
  if (!fs::exists(path) && !options.print) fmt::print("Note: {} does not exist yet.\n", typed);
  return portable(path, options);
}

config::NewConfiguration forProgram(const InitOptions& options) {
  std::string program = options.program;
  while (program.empty()) {
    program = ask(options, options.onBoard ? "Program (its path on the board): "
                                           : "Program (its path here, built for the board): ");
  }
  if (options.onBoard) return {.boardProgram = program};
  return {.program = portableFile(program, options)};
}

std::string listOf(const NewConfigurations& found) {
  std::string list;
  for (std::size_t i = 0; i < found.size(); ++i)
    list += fmt::format("{:>3}  {}  ({})\n", i + 1, found[i].name, found[i].boardProgram);
  return list;
}

/// Returns the executables that have that name, path or number in the list.
NewConfigurations matching(const NewConfigurations& found, const std::string& wanted) {
  NewConfigurations chosen;
  for (std::size_t i = 0; i < found.size(); ++i) {
    const BoardPath path = BoardPath(found[i].boardProgram).normal();
    if (found[i].name == wanted || found[i].boardProgram == wanted ||
        (!path.parent().empty() && path == wanted) || std::to_string(i + 1) == wanted)
      chosen.push_back(found[i]);
  }
  return chosen;
}

NewConfigurations forProject(const InitOptions& options) {
  NewConfigurations found = config::configurationsFor(fs::current_path());
  for (config::NewConfiguration& each : found)
    each.build.sync = portable(fs::current_path(), options);
  if (options.target.empty() || found.empty()) return found;
  NewConfigurations chosen = matching(found, options.target);
  if (!chosen.empty()) return chosen;
  throw Error(Error::Kind::Configuration,
              fmt::format("The project has no executable called {}, but these:\n{}", options.target,
                          listOf(found)),
              "Give --target one of them.");
}

config::NewConfiguration chooseAmong(const NewConfigurations& found, const InitOptions& options) {
  if (found.empty() && canAsk(options)) return forProgram(options);
  if (found.empty()) {
    throw Error(Error::Kind::Configuration,
                "cudap finds no executable in a CMakeLists.txt, a Makefile, a colcon workspace or "
                "a .cu file in this folder.",
                "Run it in the project's folder, or name the program: cudap init "
                "nvidia@orin.local build/app");
  }
  NewConfigurations chosen = found;
  const std::string list = "The project has several executables:\n" + listOf(found);
  if (found.size() > 1 && !canAsk(options))
    throw Error(Error::Kind::Configuration, list, "Choose one with --target NAME.");
  if (found.size() > 1) std::cout << list;
  while (chosen.size() != 1)
    chosen = matching(found, ask(options, "Executable (number or name): "));
  return chosen.front();
}

void init(InitOptions options) {
  if (!options.board) {
    options.board =
        ask(options, transport::hostSystem == transport::System::Linux
                         ? "Board (user@host or an SSH alias; nothing for this machine): "
                         : "Board (user@host or an SSH alias): ");
  }
  config::requireBoardUnlessLinux(!options.board->empty());
  const nlohmann::json board = *options.board;
  if (!options.board->empty()) static_cast<void>(config::Value(board, "board").boardAddress());
  NewConfigurations wanted = options.program.empty() && !options.onBoard
                                 ? forProject(options)
                                 : NewConfigurations{forProgram(options)};
  if (!options.print) wanted = {chooseAmong(wanted, options)};
  for (config::NewConfiguration& each : wanted) {
    each.name = options.name;
    each.board = trimmed(*options.board);
    each.sshConfig = portableFile(options.sshConfig, options);
  }
  if (options.print) return fmt::print("{}\n", config::configurationsAsJson(wanted));

  const config::AddResult addition = config::addConfiguration(options.file, wanted.front());
  if (addition.added) {
    fmt::print("Added \"{}\" to {}.\n", addition.name, options.file);
  } else {
    fmt::print("{} has it already, as \"{}\".\n", options.file, addition.name);
  }
  fmt::print("Start it with F5 in VS Code, :DapContinue in Neovim, or M-x dap-debug in Emacs.\n");
}

}  // namespace

void addInit(CLI::App& app) {
  const auto options = std::make_shared<InitOptions>();
  CLI::App* command = app.add_subcommand(
      "init", "Adds a configuration to .vscode/launch.json, and asks for what is not given.");
  command->add_option_function<std::string>(
      "BOARD", [options](const std::string& board) { options->board = board; },
      "[user@]host[:port] or an SSH alias; \"\" for this machine");
  CLI::Option* program =
      command->add_option("PROGRAM", options->program,
                          "The executable, built for the board; by default, the board builds the "
                          "project in this folder");
  CLI::Option* onBoard =
      command->add_flag("--on-board", options->onBoard, "PROGRAM is on the board already");
  command->add_option("--target", options->target, "Which of the project's executables to run")
      ->type_name("NAME")
      ->excludes(program, onBoard);
  command->add_flag("--print", options->print,
                    "Prints the configurations that fit as JSON, and writes nothing");
  command->add_option("--name", options->name, "The configuration's name")->type_name("NAME");
  command->add_option("--ssh-config", options->sshConfig, "As ssh -F")->type_name("FILE");
  command->add_option("--config", options->file, "In place of .vscode/launch.json")
      ->type_name("FILE");
  command->callback([options] { init(*options); });
}

}  // namespace cudap::cli
