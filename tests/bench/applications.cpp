#include <fmt/core.h>

#include "bench/parts.hpp"

namespace cudap::test {
namespace {

constexpr int shortChildren = 500;

Json launchThrough(const Board& board, const Relay& relay) {
  return {{"board", fmt::format("board:{}", relay.port())}, {"sshConfig", board.sshConfig()}};
}

/// The program times itself, so the launch does not count.
double timeOfEachChild(const Board& board, const Json& more) {
  const Relay relay(board.port(), usualDelay);
  Client client({{"HOME", board.host()}});
  Json configuration = launchThrough(board, relay);
  configuration.update(more);
  client.launch(configuration);
  client.request("configurationDone");
  if (client.awaitExit() != 0) throw std::runtime_error("a child failed: " + client.output());
  return std::stod(client.output()) / shortChildren;
}

void timeUnmatchedChildren(const Bench& bench) {
  const fs::path script = bench.board.host() / "start.sh";
  writeFile(script, "#!/bin/sh\n./children \"$@\"\n", true);
  for (const std::string manner : {"fork", "spawn"}) {
    Json launch = {{"program", builtProgram("children")},
                   {"args", {"many", std::to_string(shortChildren), manner, "/bin/true"}},
                   {"noDebug", true}};
    const double alone = timeOfEachChild(bench.board, launch);
    launch.update({{"noDebug", false}, {"children", "nothing"}});
    for (const char* parent : {"the debugged program", "a script's child"}) {
      bench.scores.add(
          fmt::format("Each of {} children that match nothing, by {} from {} ({:.2f} ms with no "
                      "debugger)",
                      shortChildren, manner, parent, alone),
          timeOfEachChild(bench.board, launch), "ms", 5);
      launch.update({{"program", script}, {"deploy", {builtProgram("children")}}});
    }
  }
}

void timeStepUnderPython(const Bench& bench) {
  const fs::path folder = bench.board.host() / "python";
  std::string lines;
  for (int i = 0; i < 40; ++i) lines += "  ++count;\n";
  writeFile(folder / "ops.c",
            "int work(void) {\n  int count = 0;\n" + lines + "  return count;\n}\n");
  run({"gcc", "-g", "-shared", "-fPIC", folder / "ops.c", "-o", folder / "ops.so"});
  std::string functions = "import ctypes\ndef f0(): ctypes.CDLL('./ops.so').work()\n";
  for (int i = 1; i < 30; ++i) functions += fmt::format("def f{}(): f{}()\n", i, i - 1);
  writeFile(folder / "deep.py", functions + "f29()\n");

  const Relay relay(bench.board.port(), usualDelay);
  Client client({{"HOME", bench.board.host()}});
  Json configuration = launchThrough(bench.board, relay);
  configuration.update({{"boardProgram", "/usr/bin/python3"},
                        {"args", {"deep.py"}},
                        {"deploy", {folder / "deep.py", folder / "ops.so"}}});
  client.launch(configuration);
  client.setBreakpoints(folder / "ops.c", {3});
  client.request("configurationDone");
  View view = viewNextStop(client);
  if (std::ranges::count(client.stack(view.thread), (folder / "deep.py").string(), &Frame::path) !=
      31)
    throw std::runtime_error("the stack lacks Python's frames");
  const auto step = [&] { return costOf(relay, [&] { view = stepAndView(client, view); }); };
  step();
  bench.scores.addRoundTrips("A step under 31 Python frames", medianOf(21, step), 1, 1);
  client.request("disconnect");
}

}  // namespace

void timeApplications(const Bench& bench) {
  timeUnmatchedChildren(bench);
  timeStepUnderPython(bench);
}

}  // namespace cudap::test
