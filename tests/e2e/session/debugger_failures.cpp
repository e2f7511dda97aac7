// What cudap does about the faults of some releases of cuda-gdb, and what it tells of a debugger
// that fails.
#include <csignal>
#include <fstream>

#include "e2e/fixture.hpp"

namespace cudap::test {
namespace {

/// Writes a bash script on the board, and returns its path.
fs::path boardScript(const Rig& rig, const std::string& name, const std::string& text) {
  writeFile(rig.board.home() / name, "#!/bin/bash\n" + text + "\n", /*executable=*/true);
  return rig.board.home() / name;
}

}  // namespace

TEST_ON(CudaGdb, "a condition holds although -break-insert drops it as in cuda-gdb 9.2") {
  const fs::path forgetful =
      boardScript(rig, "forgetful",
                  "exec " + rig.debugger().string() +
                      R"( "$@" < <(sed -uE '/-break-insert/ s/ -p [0-9]+| -c "[^"]*"//g'))");
  client.launch(rig.configuration("robot", {{"args", "sleep"}, {"debuggerPath", forgetful}}));
  const std::vector<Breakpoint> set =
      client.set("setBreakpoints",
                 {onLine("robot.cpp", "@turn", {{"condition", "turns == 3"}}),
                  onLine("robot.cpp", "@start", {{"condition", "nobody"}})},
                 {{"path", programSource("robot.cpp")}});
  CHECK(set.at(0).verified);
  CHECK_HAS(set.at(1).message, "nobody");
  client.request("configurationDone");
  CHECK(client.awaitStop().top.line == lineOf("robot.cpp", "@turn"));
  CHECK(client.evaluate("turns").value == "3");
}

TEST_ON(CudaGdbServer, "two servers share a board and the program keeps its visible devices") {
  std::ofstream(rig.board.home() / ".bashrc", std::ios::app) << "export CUDA_VISIBLE_DEVICES=0\n";
  rig.runTo("values.cpp", "@call");
  Client other(rig.clientEnvironment());
  other.launch(rig.configuration("robot", {{"stopAtEntry", true}}));
  other.request("configurationDone");
  CHECK(other.awaitStop().reason == "entry");
  const std::string environment =
      rig.board.shell("tr '\\0' '\\n' </proc/" + std::to_string(rig.pidOf("robot")) + "/environ");
  CHECK_HAS(environment, "\nCUDA_VISIBLE_DEVICES=0\n");
  CHECK(environment.find("CUDAP_DEVICES") == std::string::npos);
  other.request("disconnect");
}

TEST_ON_BOARD_AND_HOST("a server avoids a process id whose folder another account has left") {
  const fs::path temporary = rig.board.home() / "tmp";
  std::ofstream(rig.board.home() / ".bashrc", std::ios::app)
      << "export TMPDIR=" << temporary.string() << '\n';
  // This blocks the folders of seven in each eight of the next process ids.
  const int last = std::stoi(readFile("/proc/sys/kernel/ns_last_pid"));
  const int limit = std::stoi(readFile("/proc/sys/kernel/pid_max"));
  for (int id = last; id < last + 3000; ++id) {
    if (id % 8 == 0) continue;
    const fs::path folder = temporary / "cuda-dbg" / std::to_string(id % limit);
    fs::create_directories(folder);
    fs::permissions(folder, fs::perms::owner_read | fs::perms::owner_exec);
  }
  rig.runTo("values.cpp", "@call", {{"useServer", true}});
  const int server = rig.pidOf(rig.server().filename());
  CHECK(fs::exists(temporary / "cuda-dbg" / std::to_string(server) / "session1"));
}

TEST_ON_BOARD_AND_HOST("the error of a server that fails reaches the user") {
  const fs::path failing =
      boardScript(rig, "failing", "[ $1 = --version ] || echo libz.so.9 is missing >&2; exit 7");
  const std::string error =
      client.expectError("launch", rig.configuration("values", {{"serverPath", failing}}));
  CHECK_HAS(error, "libz.so.9 is missing");
  CHECK_HAS(error, "exited with status 7");
}

TEST_ON_BOARD_AND_HOST("a server that crashes is not said to be killed") {
  rig.runTo("robot.cpp", "@turn", {{"useServer", true}});
  ::kill(rig.pidOf(rig.server().filename()), SIGABRT);
  client.event("terminated");
  CHECK_HAS(client.output("stderr"), "The debug server died of signal 6");
  CHECK(client.output("stderr").find("killed") == std::string::npos);
}

TEST_ON(CudaGdb, "the error of a debugger that aborts reaches the user and leaves no core") {
  rig.runTo("values.cpp", "@call");
  const fs::path folder =
      fs::read_symlink("/proc/" + std::to_string(rig.pidOf("cuda-gdb")) + "/cwd");
  const std::string before = listingOf(folder);
  client.send("evaluate",
              {{"expression", "-exec maint internal-error my words"}, {"context", "repl"}});
  client.event("terminated");
  CHECK_HAS(client.output("stderr"), "internal-error");
  CHECK_HAS(client.output("stderr"), "my words");
  rig.awaitCleanBoard();
  CHECK(listingOf(folder) == before);
}

TEST_ON_BOARD_AND_HOST("the error of a server that cannot attach comes with the likely cause") {
  const auto unwilling = rig.startWithoutDebugger("crowd", "serve private");
  const std::string error =
      client.expectError("attach", rig.attaching({{"processId", rig.pidOf("crowd")},
                                                  {"useServer", true},
                                                  {"program", builtProgram("crowd")}}));
  CHECK_HAS(error, "Operation not permitted");
  CHECK_HAS(error, "PR_SET_");
  writeFile(rig.board.home() / "done", "");
  CHECK(unwilling->wait() == 42);
}

}  // namespace cudap::test
