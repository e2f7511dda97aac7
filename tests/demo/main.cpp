// `./dev demo`: does what an editor would, on a throwaway board.
#include <sstream>

#include <fmt/core.h>

#include "support/board.hpp"
#include "support/client.hpp"

namespace cudap::test {
namespace {

class Narrator {
 public:
  explicit Narrator(Client& client) : client_(client) {}

  void output() {
    for (const char* category : {"console", "stdout", "stderr"}) {
      const std::string all = client_.output(category);
      std::istringstream fresh(all.substr(std::exchange(shown_[category], all.size())));
      for (std::string line; std::getline(fresh, line);)
        fmt::print("  {:>7} | {}\n", category, line);
    }
  }

  void stop(const Stop& stop) {
    output();
    std::istringstream source(readFile(stop.top.path));
    std::string text;
    for (int line = 0; line < stop.top.line; ++line) std::getline(source, text);
    fmt::print("  stopped ({}) in {} at {}:{}\n    {:>3} {}\n", stop.reason, stop.top.name,
               fs::path(stop.top.path).filename().string(), stop.top.line, stop.top.line, text);
    for (const Variable& local : client_.locals(stop.top)) {
      fmt::print("          {} {} = {}\n", local.type, local.name, local.value);
    }
  }

 private:
  Client& client_;
  std::map<std::string, std::size_t> shown_;
};

void debugExample(const Board& board, const fs::path& source) {
  Json configuration =
      Json::parse(readFile(sourcePath("docs/examples/launch.json")))["configurations"][0];
  configuration["board"] = "board";
  configuration["sshConfig"] = board.sshConfig();
  configuration["program"] = builtProgram(source.stem());

  Client client;
  Narrator narrator(client);
  fmt::print("\nlaunch\n");
  client.launch(configuration);
  const int line = lineWith(source, "// The first");
  client.setBreakpoints(source, {line});
  client.request("configurationDone");
  narrator.stop(client.awaitStop());

  for (int steps = 1; steps <= 2; ++steps) {
    fmt::print("\nnext\n");
    const Stop stop = client.move("next");
    narrator.stop(stop);
    if (stop.top.line != line + steps)
      throw std::runtime_error("the step did not end on the next line");
  }

  fmt::print("\ncontinue\n");
  client.request("continue", {{"threadId", 1}});
  const int exitCode = client.awaitExit();
  narrator.output();
  fmt::print("  exited with code {}\n", exitCode);
  client.request("disconnect");
  if (client.awaitEnd() != 0) throw std::runtime_error("cudap failed: " + client.errors());
}

void openGpuDump(const Board& board) {
  fmt::print(
      "\nattach to a GPU dump\n"
      "  Real cuda-gdb reads it, but its GPU state is synthetic: a script wrote it, not a GPU.\n");
  Client client;
  client.launch({{"request", "attach"},
                 {"board", "board"},
                 {"sshConfig", board.sshConfig()},
                 {"gpuCoreFile", builtProgram("../gpu/fault.core")}});
  client.request("configurationDone");
  const Stop stop = client.awaitStop();
  const Json fault = client.request("exceptionInfo", {{"threadId", stop.thread}});
  fmt::print("  {}\n    {}\n\nthreads\n", stop.description,
             fault.at("description").get<std::string>());
  const Json threads = client.request("threads");
  for (const Json& thread : threads.at("threads"))
    fmt::print("  {}\n", thread.at("name").get<std::string>());

  fmt::print("\n`out` across the warp\n");
  const Variable out = client.children(client.scope(stop.top, "Warp")).named("out");
  int column = 0;
  for (const Variable& lane : client.children(out.reference))
    fmt::print("  {:>4} {:<15}{}", lane.name, lane.value, ++column % 4 == 0 ? "\n" : "");
  client.request("disconnect");
  if (client.awaitEnd() != 0) throw std::runtime_error("cudap failed: " + client.errors());
}

void demo() {
  const Board board({.cuda = haveCuda()});
  fmt::print("The board is a throwaway sshd on 127.0.0.1:{}. It has no GPU.\n", board.port());
  fmt::print(
      "{}\n",
      haveCuda()
          ? "It runs real cuda-gdb and cuda-gdbserver. A stand-in for the CUDA driver makes\n"
            "cuda-gdb lose the step over the first CUDA call; watch cudap finish it."
          : "It runs plain gdb, so CUDA and the recovered step are left out. To see them,\n"
            "put micromamba on PATH and run this again.");
  debugExample(board,
               sourcePath(haveCuda() ? "docs/examples/saxpy.cu" : "docs/examples/saxpy_host.cpp"));
  if (haveCuda()) openGpuDump(board);
  waitUntil([&] { return board.processes().empty(); }, "a clean board");

  fmt::print(
      "\nNothing is left running on the board.\n\n"
      "For a real board, run `cudap init nvidia@orin.local build/app` in your project. It writes\n"
      "a .vscode/launch.json like this one, for VS Code, Neovim and Emacs:\n\n{}\n"
      "The README shows how to install cudap, and docs/configuration.md lists every attribute.\n",
      readFile(sourcePath("docs/examples/launch.json")));
}

}  // namespace
}  // namespace cudap::test

int main() try {
  cudap::test::demo();
  return 0;
} catch (const cudap::test::Missing& missing) {
  std::fprintf(stderr, "The demo needs %s.\n", missing.what());
  return 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "The demo failed: %s\n", error.what());
  return 1;
}
