#include <cstdlib>
#include <filesystem>
#include <iostream>

#include <CLI/CLI.hpp>

#include "server/board/editor_terminal.hpp"
#include "server/cli/init.hpp"
#include "server/common/text.hpp"
#include "server/requests/adapter.hpp"

namespace {

void addInit(CLI::App& app, cudap::cli::InitOptions& options) {
  CLI::App* init = app.add_subcommand(
      "init", "Adds a configuration to .vscode/launch.json, and asks for what is not given.");
  init->add_option_function<std::string>(
      "BOARD", [&](const std::string& board) { options.board = board; },
      "[user@]host[:port] or an SSH alias; \"\" for this machine");
  init->add_option_function<std::string>(
      "PROGRAM", [&](const std::string& program) { options.program = program; },
      "The executable, built for the board");
  init->add_flag("--on-board", options.onBoard, "PROGRAM is on the board already");
  init->add_option("--name", options.name, "The configuration's name")->type_name("NAME");
  init->add_option("--ssh-config", options.sshConfig, "As ssh -F")->type_name("FILE");
  init->add_option("--config", options.file, "In place of .vscode/launch.json")->type_name("FILE");
  init->callback([&] { cudap::cli::init(options); });
}

void addTerminal(CLI::App& app) {
  CLI::App* terminal = app.add_subcommand(
      "terminal", "Joins this terminal to the program's. The editor runs it by itself.");
  terminal
      ->add_option_function<std::string>(
          "SOCKET",
          [](const std::string& socket) {
            cudap::transport::EventLoop loop;
            static_cast<void>(loop.run(cudap::board::joinProgramTerminal(loop, socket)));
          },
          "Where the adapter waits")
      ->required();
}

/// A way to start cudap again that holds in any folder.
std::string commandFor(const std::string& called) {
  return cudap::contains(called, "/") ? std::filesystem::absolute(called).string() : called;
}

}  // namespace

int main(int argc, char** argv) try {
  CLI::App app(
      "A Debug Adapter Protocol server for cuda-gdb on NVIDIA Jetson.\n"
      "With no subcommand, it talks to the editor that started it on standard input and output.",
      "cudap");
  app.set_version_flag("--version", "cudap " CUDAP_VERSION);
  cudap::cli::InitOptions init;
  addInit(app, init);
  addTerminal(app);
  CLI11_PARSE(app, argc, argv);
  if (!app.get_subcommands().empty()) return EXIT_SUCCESS;

  if (cudap::transport::inputIsTerminal()) {
    std::cerr
        << "cudap is waiting for an editor. To set one up, press Ctrl+C and run `cudap init`.\n";
  }
  cudap::transport::EventLoop loop;
  return cudap::requests::serve(loop, commandFor(argv[0]));
} catch (const std::exception& error) {
  std::cerr << "cudap: " << error.what() << '\n';
  return EXIT_FAILURE;
}
