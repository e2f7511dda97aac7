#include "server/cli/init.hpp"

#include <filesystem>
#include <iostream>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "server/common/error.hpp"
#include "server/common/text.hpp"
#include "server/config/launch_file.hpp"
#include "server/config/values.hpp"
#include "transport/host.hpp"

namespace cudap::cli {
namespace {

namespace fs = std::filesystem;

std::string ask(const char* question) {
  if (!transport::inputIsTerminal()) {
    throw Error(Error::Kind::Configuration, "There is no terminal to ask on.",
                "Name the board and the program: cudap init nvidia@orin.local build/app");
  }
  std::cout << question << std::flush;
  std::string answer;
  if (!std::getline(std::cin, answer)) throw Error(Error::Kind::Cancelled, "Nothing was written.");
  return std::string(trimmed(answer));
}

/// The folder that editors call ${workspaceFolder}.
fs::path workspaceOf(const std::string& file) {
  const fs::path folder = fs::absolute(file).lexically_normal().parent_path();
  return fs::weakly_canonical(folder.filename() == ".vscode" ? folder.parent_path() : folder);
}

/// So that the file can be shared, a path within the project does not say where the project is.
std::string portable(const std::string& typed, const fs::path& workspace) {
  if (typed.empty() || typed.starts_with("${")) return typed;
  const fs::path path = fs::absolute(transport::expandHome(typed)).lexically_normal();
  if (fs::is_directory(path)) {
    throw Error(Error::Kind::Configuration, fmt::format("{} is a folder.", typed), "Name a file.");
  }
  if (!fs::exists(path)) fmt::print("Note: {} does not exist yet.\n", typed);
  // A link such as build/ may lead out of the project, or the project be reached through one.
  for (const fs::path& candidate : {path, fs::weakly_canonical(path)}) {
    const fs::path relative = candidate.lexically_relative(workspace);
    if (*relative.begin() != "..") return "${workspaceFolder}/" + relative.string();
  }
  return path;
}

}  // namespace

void init(InitOptions options) {
  if (!options.board) {
    options.board = ask("Board (user@host or an SSH alias; nothing for this machine): ");
  }
  const nlohmann::json board = *options.board;
  if (!options.board->empty()) static_cast<void>(config::Value(board, "board").boardAddress());
  while (options.program.value_or("").empty()) {
    options.program = ask(options.onBoard ? "Program (its path on the board): "
                                          : "Program (its path here, built for the board): ");
  }

  const fs::path workspace = workspaceOf(options.file);
  const config::NewConfiguration wanted{
      options.name, std::string(trimmed(*options.board)), portable(options.sshConfig, workspace),
      options.onBoard ? "" : portable(*options.program, workspace),
      options.onBoard ? *options.program : ""};
  const config::Addition addition = config::addConfiguration(options.file, wanted);
  if (addition.added) {
    fmt::print("Added \"{}\" to {}.\n", addition.name, options.file);
  } else {
    fmt::print("{} has it already, as \"{}\".\n", options.file, addition.name);
  }
  fmt::print("Start it with F5 in VS Code, :DapContinue in Neovim, or M-x dap-debug in Emacs.\n");
}

}  // namespace cudap::cli
