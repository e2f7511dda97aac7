// usage: cudap-with-board [--password] [--passphrase] [--unknown-host] [--gpu] -- COMMAND...
//
// Runs an editor's test with a board and a project of the example, which the CUDAP_TEST_ variables
// below name. It exits with the command's status, or with 1 if something is left on the board.
// With --gpu the board has the simulated GPU, and otherwise a driver that runs no kernel.
#include <algorithm>
#include <iostream>

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/board.hpp"
#include "support/client.hpp"

namespace cudap::test {
namespace {

fs::path makeProject(const Board& board, const fs::path& program) {
  fs::path project = board.host() / "saxpy";
  fs::create_directories(project / "build");
  fs::copy(sourcePath("docs/examples/saxpy.cu"), project);
  fs::copy(program, project / "build/saxpy");
  fs::create_directories(board.home() / "only on the board");
  const Json configuration = {{"type", "cudap"},
                              {"request", "launch"},
                              {"name", "saxpy on the board"},
                              {"board", "board"},
                              {"sshConfig", board.sshConfig()},
                              {"program", "${workspaceFolder}/build/saxpy"},
                              {"cwd", "~/only on the board"},
                              {"sourceMap", {{sourcePath("docs/examples"), "${workspaceFolder}"}}}};
  const Json file = {{"version", "0.2.0"}, {"configurations", Json::array({configuration})}};
  writeFile(project / ".vscode/launch.json", file.dump(2) + "\n");
  return project;
}

/// Returns a configuration whose script starts three programs, of which two match.
Json makeApplication(const Board& board, const fs::path& project) {
  const fs::path folder = board.host() / "robot";
  writeFile(folder / "start.sh", "#!/bin/sh\n./camera & ./planner & ./logger & wait\n", true);
  for (const char* name : {"camera", "planner", "logger"})
    fs::copy(builtProgram("children"), folder / name);
  fs::copy(sourcePath("tests/programs/children.cpp"), project);
  return {{"type", "cudap"},
          {"request", "launch"},
          {"name", "robot"},
          {"board", "board"},
          {"sshConfig", board.sshConfig()},
          {"deploy", {{folder, "."}}},
          {"boardProgram", "./start.sh"},
          {"children", {"camera", "planner"}},
          {"sourceMap", {{sourcePath("tests/programs"), project}}}};
}

int exitStatusOf(char** command) {
  pid_t pid = 0;
  int status = 0;
  const bool exited = ::posix_spawnp(&pid, command[0], nullptr, nullptr, command, environ) == 0 &&
                      ::waitpid(pid, &status, 0) == pid && WIFEXITED(status);
  return exited ? WEXITSTATUS(status) : 1;
}

int withBoard(const std::vector<std::string>& flags, char** command) {
  const auto has = [&](const char* flag) { return std::ranges::count(flags, flag) > 0; };
  BoardOptions options = has("--password") ? passwordOnly() : BoardOptions();
  options.cuda = true;
  options.simulatedGpu = has("--gpu");
  if (has("--passphrase")) options.passphrase = boardPassword;
  const Board board(options);
  if (has("--unknown-host")) writeFile(board.knownHosts(), "");

  const std::string login = options.password      ? "password"
                            : has("--passphrase") ? "passphrase"
                                                  : "key";
  const fs::path program =
      options.simulatedGpu ? simulatedProgram("saxpy_simulated") : builtProgram("saxpy");
  const fs::path project = makeProject(board, program);
  Environment environment = {{"HOME", board.host()},
                             {"CUDAP_TEST_WORKSPACE", project},
                             {"CUDAP_TEST_APPLICATION", makeApplication(board, project).dump()},
                             {"CUDAP_TEST_SSH_CONFIG", board.sshConfig()},
                             {"CUDAP_TEST_GPU_DUMP", builtProgram("../gpu/fault.core")},
                             {"CUDAP_TEST_BUFFERS", builtProgram("buffers")},
                             {"CUDAP_TEST_LOGIN", login}};
  if (login != "key") environment["CUDAP_TEST_SECRET"] = boardPassword;
  for (const auto& [name, value] : environment) ::setenv(name.c_str(), value.c_str(), 1);

  const int status = exitStatusOf(command);
  waitUntil([&] { return board.processes().empty(); }, "a board with nothing running");
  return status;
}

}  // namespace
}  // namespace cudap::test

int main(int argc, char** argv) try {
  char** dashes = std::find(argv, argv + argc, std::string_view("--"));
  if (argv + argc - dashes < 2) throw std::invalid_argument("no command after --");
  return cudap::test::withBoard({argv + 1, dashes}, dashes + 1);
} catch (const std::exception& error) {
  std::cerr << "cudap-with-board: " << error.what() << '\n';
  return 1;
}
